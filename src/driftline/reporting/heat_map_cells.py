"""What the page shows for one feature in one window of the heat map."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from driftline.reporting.distributions import list_bars
from driftline.reporting.feature_text import describe_statistics, explain_alert_score, list_findings
from driftline.reporting.monitor_report import MonitorReport, Row

MAX_MESSAGES = 4
MASKED_LABEL = re.compile(r"value \d+")
WITHHELD_NOTE = "The values of this window are not shown: they were stored without today's privacy rule."


@dataclass(frozen=True)
class Cell:
    """`bars` is None if there is no distribution to draw."""

    feature: str
    window_end: datetime
    messages: list[str]
    bars: list[Row] | None


def list_cells(report: MonitorReport) -> Iterator[Cell]:
    """Yield the cells of the report's window, and its bounded selection from the other windows."""
    bins = _group_by_cell([*report.bins, *report.earlier_bins])
    # An earlier alert may name a segment of a column that has been masked since.
    earlier_alerts = [row for row in report.earlier_alerts if not report.is_masked(row["segment_column"])]
    alerts = _group_by_cell(report.alerts) | _group_by_cell(earlier_alerts)
    for row in (*report.features, *report.earlier_cells):
        key = (row["feature"], row["window_end"])
        if row["window_end"] != report.summary["window_end"] and _may_reveal_values(report, row, bins[key]):
            yield Cell(*key, [WITHHELD_NOTE], None)
            continue
        findings = list_findings(row, alerts[key])
        if len(findings) > MAX_MESSAGES:
            findings[MAX_MESSAGES:] = [f"{len(findings) - MAX_MESSAGES:,} more alerts are not listed."]
        messages = [*findings, " · ".join(describe_statistics(row)), explain_alert_score(row)]
        yield Cell(*key, list(filter(None, messages)), list_bars(row, bins[key]) if bins[key] else None)


def _may_reveal_values(report: MonitorReport, feature: Row, bins: list[Row]) -> bool:
    """Neither an upgrade nor a change of settings masks the stored history."""
    # Only release 0.1.0, which had no privacy rule, left is_rebuild NULL.
    if feature["is_rebuild"] is None:
        return True
    labels = [row["bin"] or "" for row in bins if row["bin_kind"] not in ("missing", "other")]
    is_stored_masked = bool(bins) and all(map(MASKED_LABEL.fullmatch, labels))
    return report.is_masked(feature["measure_of"] or feature["feature"]) and not is_stored_masked


def _group_by_cell(rows: list[Row]) -> defaultdict[tuple[str, datetime], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["feature"], row["window_end"]].append(row)
    return groups
