"""The plain-text report."""

import pytest
from report_tables import build_drifted_sales, build_wide_monitor, read_saved_reports

from driftline.reporting.terminal import render_text


@pytest.fixture
def render(tmp_path):
    def render_tables(tables):
        [report] = read_saved_reports(tables, tmp_path)
        return render_text(report)

    return render_tables


@pytest.mark.parametrize("name", ["[bold]price[/bold]", "[/]", ":smile:", "long_name_" * 30])
def test_a_feature_name_is_printed_verbatim(render, name):
    assert f"\n  {name}  " in render(build_drifted_sales(price=name))


def test_a_feature_with_earlier_alerts_says_why_it_ranks_high(render):
    assert "f55      stable (alerts in another window)" in render(build_wide_monitor())


def test_control_characters_are_escaped(render):
    output = render(build_drifted_sales(price="a\x1b[2J"))
    assert "\x1b" not in output
    assert r"a\x1b[2J" in output


def test_a_failed_monitor_shows_only_its_error(render):
    output = render(build_drifted_sales().add_failure("The table is missing."))
    assert output.splitlines() == [
        "sales needs a look: its last run failed.",
        "",
        "Critical: The monitor failed",
        "  What        The table is missing.",
        "  Since       2024-03-18",
        "  What to do  Fix the cause, then run dbt again.",
    ]
