"""Rules of the dbt package that nothing else would notice being broken."""

import re
from pathlib import Path

import yaml

import driftline
from driftline import __version__
from driftline.embedded.package import list_model_files, load_models, read_text
from driftline.package_files import PACKAGE_DIRECTORY


def test_a_model_reads_a_stored_report_only_as_staging_as_its_own_or_as_a_parent():
    readers = {
        name: set(re.findall(r"""select_stored\(\s*"(\w+)""", read_text(list_model_files()[name])))
        - {name}
        - model.parents
        for name, model in load_models("memory").items()
    }
    others = [name for name, reports in readers.items() if reports]
    assert others and all(name.startswith("stg_drift__stored_") for name in others)


def test_a_step_reads_only_the_tables_that_its_model_passes_it():
    files = (Path(driftline.__file__).parent / "steps").glob("*.py")
    assert [
        file.name
        for file in files
        if re.search(r"name_work_table|read_table|project\.models", read_text(file))
    ] == []


def test_every_model_states_its_grain():
    assert [
        name
        for name, file in list_model_files().items()
        if not re.match('(-- |""")One row per', read_text(file))
    ] == []


def test_every_work_model_is_disabled_without_monitors():
    listed = {
        model["name"] for model in yaml.safe_load(read_text(PACKAGE_DIRECTORY / "models/work.yml"))["models"]
    }
    assert listed == {name for name, model in load_models("memory").items() if not model.is_report}


def test_python_and_dbt_versions_match():
    assert f'"{__version__}"' in read_text(PACKAGE_DIRECTORY / "macros/host.sql")
    assert yaml.safe_load(read_text(PACKAGE_DIRECTORY / "dbt_project.yml"))["version"] == __version__
