"""No file that a run, a report or an export writes holds a personal value."""

import pytest
import yaml
from personal_data import MARKS, draw_people, find_marked_tables, has_scaled_number
from plotly.offline import get_plotlyjs

from driftline.cli.main import main

pytestmark = pytest.mark.ci


def test_no_table_log_or_compiled_file_holds_a_personal_value(dbt_project):
    reference, production = (
        draw_people(seed, has_emails_in_coupons=seed == 2).assign(
            finding="zqx", row=range(2000), trainer="zqx@example.com"
        )
        for seed in (1, 2)
    )
    dbt_project.load(training=reference, raw_served=production)
    dbt_project.write("models/served.sql", "select * from raw_served")
    columns = [{"name": "finding", "config": {"meta": {"contains_pii": True}}}]
    dbt_project.write(
        "models/served.yml", yaml.safe_dump({"models": [{"name": "served", "columns": columns}]})
    )
    monitor = {
        "reference": "training",
        "production": "ref('served')",
        "segments": ["plan"],
        "id_column": "row",
        "version_column": "trainer",
    }
    dbt_project.run(
        {"m": monitor, "broken": monitor | {"production_where": "email::int > 0"}}, "build", succeeds=False
    )
    database = ["--database", str(dbt_project.database)]
    assert main(["report", *database, "--output", str(dbt_project.path / "report")]) == 0
    assert main(["export", *database, "--format", "csv", "--output", str(dbt_project.path / "export")]) == 0

    assert find_marked_tables(dbt_project) == []
    files = [
        file
        for name in ("logs", "target", "report", "export")
        for file in (dbt_project.path / name).rglob("*")
    ]
    assert len(files) > 100
    # The page embeds Plotly, whose minified code holds any three letters.
    texts = {file: file.read_bytes() for file in [dbt_project.log, *files] if file.is_file()}
    plotly = get_plotlyjs().encode()
    assert [file.name for file, text in texts.items() if MARKS.search(text.replace(plotly, b""))] == []
    assert [file.name for file in files if MARKS.search(file.name.encode())] == []
    numbers = reference[["card_number", "payment", "salary", "born"]].to_numpy().ravel()
    sql_texts = {file: text for file, text in texts.items() if file.suffix in (".sql", ".log")}
    assert [file.name for file, text in sql_texts.items() if has_scaled_number(text.decode(), numbers)] == []
