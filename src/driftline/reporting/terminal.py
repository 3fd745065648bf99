"""Renders reports as plain text."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from io import StringIO

from rich.console import Console
from rich.table import Table
from rich.text import Text

from driftline.findings.health import Health
from driftline.reporting import feature_text, incident_text, metric_text, model_effect, text
from driftline.reporting.formatting import (
    format_code,
    format_count,
    format_list,
    format_number,
    format_period,
    format_quantity,
)
from driftline.reporting.monitor_report import MonitorReport, Row

LINE_WIDTH = 100
# Large enough that rich never truncates or wraps a feature's name.
MAX_TABLE_WIDTH = 10_000
# Further incidents get one item each, so that the first ones stay on the screen.
MAX_DETAILED_INCIDENTS = 5


def render_text(report: MonitorReport) -> str:
    """Return the verdict, the incidents, the ranked features and the model's performance."""
    recommended_splits = [
        f"{row['split']}: {row['reason']}" for row in report.splits if row["is_recommended"]
    ]
    sections = [
        _render_overview(report),
        *_render_notes(report),
        *(_render_incident(report, row) for row in report.current_incidents[:MAX_DETAILED_INCIDENTS]),
        _render_list(
            "More incidents", [row["message"] for row in report.current_incidents[MAX_DETAILED_INCIDENTS:]]
        ),
        _render_features(report),
        _render_performance(report),
        _render_advice(report),
        _render_list("Recommended validation split", recommended_splits),
        _render_list(
            "Left out", [f"{row['column_name']}: {row['reason']}" for row in report.unwatched_columns]
        ),
        _render_history(report),
    ]
    return _join_sections(sections)


def render_comparison_text(reports: Sequence[MonitorReport]) -> str:
    """Return the text of each report. The total of a `version_column` is first, and has the shared notes."""
    overall, *versions = sorted(reports, key=lambda report: report.is_version)
    sections = [overall, *(replace(report, notes=[]) for report in versions)]
    return f"\n\n{'-' * LINE_WIDTH}\n\n".join(map(render_text, sections))


def escape_control_characters(line: str) -> str:
    """Return `line` with unprintable characters escaped, so that user data cannot control the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in line)


def _join_sections(sections: Sequence[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(map(escape_control_characters, lines)) for lines in sections if lines)


def _render_notes(report: MonitorReport) -> list[list[str]]:
    return [textwrap.wrap(note, LINE_WIDTH, break_on_hyphens=False) for note in report.notes]


def _render_overview(report: MonitorReport) -> list[str]:
    summary, lines = report.summary, [text.format_verdict(report)]
    if not report.has_window:
        return lines
    if report.health == Health.ALERT:
        lines += text.list_caveats(report)
    sizes = format_count(summary["production_rows"], "row")
    if not report.is_total and summary["status"] != "no_history":
        sizes += f" against {summary['reference_rows']:,} in the reference"
    period = "" if summary["window_start"] == summary["window_end"] else f"{format_period(summary)}: "
    prefix = "Details for " if report.covers_many_windows else ""
    lines.append(f"{prefix}{period}{sizes}.")
    if summary["adversarial_auc"] is not None:
        lines.append(f"Adversarial AUC {summary['adversarial_auc']:.2f} (0.5 means alike).")
    return lines


def _render_incident(report: MonitorReport, incident: Row) -> list[str]:
    facts = incident_text.list_facts(report, incident)
    width = max(len(label) for label, _ in facts) + 4
    lines = [
        f"{incident_text.get_label(incident).capitalize()}: {incident_text.format_title(report, incident)}"
    ]
    for label, fact in facts:
        lines += _wrap_item(fact, f"  {label}".ljust(width))
    return lines


def _render_features(report: MonitorReport) -> list[str]:
    rows = [
        [
            row["feature"],
            feature_text.get_state(row)
            + (" (alerts in another window)" if _has_only_other_alerts(row) else ""),
            feature_text.TEST_NAMES.get(row["stattest"], ""),
            format_number(row["drift_score"]),
            format_number(row["p_value"], ".2g"),
            format_number(row["feature_auc"], ".2f"),
            format_code(row["cause"] or ""),
        ]
        for row in report.features
    ]
    return _render_table(["feature", "verdict", "test", "score", "p-value", "AUC", "cause"], rows)


def _has_only_other_alerts(feature: Row) -> bool:
    return bool(feature_text.count_other_alerts(feature)) and not feature["has_alert"]


def _render_advice(report: MonitorReport) -> list[str]:
    items = [f"{format_list(names)}: {advice}" for advice, names in feature_text.group_other_advice(report)]
    messages = [alert["message"] for alert in incident_text.list_information(report)]
    return _render_list("For information", items + messages)


def _render_performance(report: MonitorReport) -> list[str]:
    if not report.window_performance:
        return []
    columns = ("reference_value", "estimated_value", "realized_value")
    rows = [
        [row["metric"], *(format_quantity(row[column]) for column in columns), metric_text.get_verdict(row)]
        for row in metric_text.sort_metrics(report.window_performance)
        if row["reference_value"] is not None
    ]
    answer = f"Does it hurt the model? {model_effect.describe_model(report)}"
    return [
        *textwrap.wrap(answer, LINE_WIDTH),
        *_render_table(["metric", "reference", "estimated", "measured", "verdict"], rows),
    ]


def _render_history(report: MonitorReport) -> list[str]:
    if len(report.comparable_windows) <= 1 or not report.has_window:
        return []
    periods = format_list([format_period(window) for window in reversed(report.history) if window["alert"]])
    sentence = ": ".join(filter(None, [text.format_window_alert_count(report), periods]))
    return textwrap.wrap(f"{sentence}.", LINE_WIDTH)


def _render_list(title: str, items: Sequence[str]) -> list[str]:
    return [title, *(line for item in items for line in _wrap_item(item, "  - "))] if items else []


def _wrap_item(item: str, prefix: str) -> list[str]:
    return textwrap.wrap(
        item, LINE_WIDTH, initial_indent=prefix, subsequent_indent=" " * len(prefix), break_on_hyphens=False
    )


def _render_table(header: list[str], rows: list[list[str]]) -> list[str]:
    if not rows:
        return []
    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        # rich parses markup in a str, but not in a Text.
        table.add_row(*(Text(escape_control_characters(cell)) for cell in row))
    output = StringIO()
    Console(file=output, width=MAX_TABLE_WIDTH, color_system=None, force_jupyter=False).print(table)
    return [f"  {line}".rstrip() for line in output.getvalue().splitlines()]
