"""Reads the evidence for incidents from the reports. A query runs only if some alert needs it."""

from collections import defaultdict
from dataclasses import dataclass, fields
from typing import Any

from duckdb import DuckDBPyRelation

from driftline.engines.dialects import DUCKDB, Dialect
from driftline.findings.checks import CheckName
from driftline.incidents.evidence import CheckResult, Evidence, WindowAlert, WindowStatus
from driftline.incidents.records import ADVERSARIAL
from driftline.runtime.monitor_names import render_is_any_own
from driftline.runtime.run import Run
from driftline.runtime.stored_reports import StoredReport

# Among several alerting segments, one is responsible if it has this share of the feature's change.
MIN_RESPONSIBLE_SHARE = 2 / 3
# With no alerting segment, one is responsible only if this much of the change is in the mix of segments.
MIN_MIX_SHARE = 0.5
# The column of drift_performance that is NULL while a kind of alert cannot be decided.
MODEL_VERDICT_COLUMNS = {"concept_drift": "concept_drift_detected", "performance": "is_worse"}


@dataclass(frozen=True)
class EvidenceTables:
    """This run's work tables, which are None if no monitor had work, and the reports that it has written."""

    windows: DuckDBPyRelation | None
    findings: DuckDBPyRelation | None
    summaries: DuckDBPyRelation | None
    stored_alerts: StoredReport
    stored_checks: StoredReport
    stored_columns: StoredReport
    stored_drivers: StoredReport
    stored_features: StoredReport
    stored_performance: StoredReport
    stored_segment_performance: StoredReport
    stored_segments: StoredReport
    stored_summary: StoredReport


class EvidenceReader:
    """The user's engine filters the reports on checks, features and segments, which can be large."""

    def __init__(self, run: Run, tables: EvidenceTables) -> None:
        self.run, self.tables, self.dialect = run, tables, run.engine.dialect
        self.windows, self.findings, self.summaries = (
            f"({each.sql_query()})"
            for each in (tables.windows, tables.findings, tables.summaries)
            if each is not None
        )
        self.stored_alerts = f"({tables.stored_alerts.select_rows()})"
        self.evidence: defaultdict[str, Evidence] = defaultdict(Evidence)
        self.is_active = f"monitor_id in {[monitor.monitor_id for monitor in run.monitors]}"

    def read_evidence(self) -> defaultdict[str, Evidence]:
        """Return the evidence of each monitor of the run and of all of its versions, by name."""
        columns = ", ".join(field.name for field in fields(WindowAlert)[1:])
        select = self._select_current(
            self.stored_alerts, f"(from {self.findings} where kind is not null)", columns
        )
        for monitor, *values in self._fetch_values(select):
            self.evidence[monitor].alerts.append(WindowAlert(monitor, *values))
        kept_alerts = self._read_kept_alerts(columns)
        alerts = [alert for each in self.evidence.values() for alert in each.alerts] + kept_alerts
        alerts = [alert for alert in alerts if not alert.is_harmless]
        if not alerts:
            return self.evidence
        self._read_windows()
        kinds, features = {alert.kind for alert in alerts}, {alert.feature or "" for alert in alerts} - {""}
        self._read_checks(features)
        if not all(each.has_checks(end) for each in self.evidence.values() for end in each.windows):
            self._read_unchecked_subjects(features, kinds)
        if any("." in feature for feature in features):
            self._read_measures()
        has_segments = any(monitor.settings.segments for monitor in self.run.monitors)
        if has_segments and kinds != {"performance"}:
            self._read_unchecked_segments()
        if any(alert.segment_column and alert.kind == "performance" for alert in alerts):
            self._read_unlabelled_segments()
        if features and has_segments:
            self._read_responsible_segments(features)
        if ADVERSARIAL in kinds:
            self._read_drivers()
        for alert in kept_alerts:
            self.evidence[alert.monitor].restore_alert(alert)
        return self.evidence

    def _read_kept_alerts(self, columns: str) -> list[WindowAlert]:
        """Return the stored alerts of each newest window that this run computes without replacing them."""
        if not any(
            each.is_latest and not each.is_stored for plan in self.run.monitors for each in plan.windows
        ):
            return []
        select = f"""select monitor, {columns} from {self.stored_alerts} as stored
            semi join (from {self.windows} where is_latest and not is_stored and {self.is_active})
            using (monitor, window_end)"""
        return [WindowAlert(*row) for row in self._fetch_values(select)]

    def _read_windows(self) -> None:
        columns = ", ".join(field.name for field in fields(WindowStatus))
        select = self._select_current(
            self._select_stored(self.tables.stored_summary), self.summaries, columns
        )
        for evidence, row in self._fetch_rows(select):
            evidence.windows[row[0]] = WindowStatus(*row)

    def _read_checks(self, features: set[str]) -> None:
        columns = "window_end, feature, check_name, outcome, reason_code, detectable_effect"
        stored = self._select_stored(self.tables.stored_checks, _render_is_subject(self.dialect, features))
        fresh = (
            f"(from {self.findings} where outcome is not null and ({_render_is_subject(DUCKDB, features)}))"
        )
        select = self._select_current(stored, fresh, columns)
        for evidence, (end, feature, name, *result) in self._fetch_rows(select):
            evidence.checks[end, feature and feature.lower(), name] = CheckResult(*result)

    def _read_unchecked_subjects(self, features: set[str], kinds: set[str]) -> None:
        # The verdicts on the prediction and the target are stored as metrics.
        is_unchecked = f"status <> 'ok' and {self.dialect.render_is_in('feature', sorted(features))}"
        metrics = self._select_stored(self.tables.stored_performance)
        select = f"""select monitor, window_end, feature
            from {self._select_stored(self.tables.stored_features, is_unchecked)}
            union all
            select metrics.monitor, window_end, column_name from {metrics} as metrics
            inner join {self._select_stored(self.tables.stored_columns)} as outcomes
                on outcomes.monitor = metrics.monitor and metric = role || '_drift'
            where alert is null"""
        for kind in sorted(kinds & MODEL_VERDICT_COLUMNS.keys()):
            select += f""" union all select monitor, window_end, '{kind}'
                from {metrics}
                where metric not in ('prediction_drift', 'target_drift')
                group by monitor, window_end having count({MODEL_VERDICT_COLUMNS[kind]}) = 0"""
        for evidence, (end, subject) in self._fetch_rows(select):
            evidence.unchecked_subjects.add((end, subject))

    def _read_unchecked_segments(self) -> None:
        # An alert without a feature says that the segment is empty, so any row of it is a verdict.
        stored = self._select_stored(self.tables.stored_segments, "alert or status <> 'ok'")
        select = f"""select distinct segments.monitor, segments.window_end, alerts.feature,
                segments.segment_column, segments.segment_value, segments.alert_threshold
            from {stored} as segments
            inner join (
                select feature, segment_column, segment_value from {self.stored_alerts}
                union
                select feature, segment_column, segment_value from {stored} where alert
            ) as alerts
                on alerts.segment_column = segments.segment_column
                and alerts.segment_value is not distinct from segments.segment_value
            where (alerts.feature = segments.feature and segments.status <> 'ok')
                or (alerts.feature is null and segments.status = 'no_data')"""
        for evidence, (end, feature, column, value, threshold) in self._fetch_rows(select):
            evidence.unchecked_segments[end, feature or CheckName.VOLUME, column, value] = threshold

    def _read_unlabelled_segments(self) -> None:
        # A segment without rows in a window has none in drift_segment_performance.
        select = f"""select metrics.monitor, window_end, alerts.segment_column, alerts.segment_value
            from {self._select_stored(self.tables.stored_segment_performance)} as metrics
            inner join (
                select distinct segment_column, segment_value from {self.stored_alerts}
                where kind = 'performance'
            ) as alerts on alerts.segment_column = metrics.segment_column
            group by metrics.monitor, window_end, alerts.segment_column, alerts.segment_value
            having count(
                case when metrics.segment_value is not distinct from alerts.segment_value then is_worse end
            ) = 0"""
        for evidence, (end, column, value) in self._fetch_rows(select):
            evidence.unchecked_segments[end, CheckName.PERFORMANCE, column, value] = None

    def _read_measures(self) -> None:
        select = self.tables.stored_features.select_rows(
            "measure_of is not null", ["monitor", "feature", "measure_of"]
        )
        for evidence, (measure, feature) in self._fetch_rows(select, "feature"):
            evidence.measured_features[measure] = feature

    def _read_responsible_segments(self, features: set[str]) -> None:
        """A segment is not responsible if all of its column's segments alert."""
        stored = self._select_stored(
            self.tables.stored_segments, self.dialect.render_is_in("feature", sorted(features))
        )
        change = "greatest(coalesce(mix_contribution + within_contribution, 0), 0)"
        select = f"""select monitor, window_end, feature, segment_column, segment_value, change_share
            from (
                select monitor, window_end, feature, segment_column, segment_value, segment_rank, mix_share,
                    count(alert) over siblings as checked_count,
                    count(case when alert then 1 end) over siblings as alert_count,
                    {change} / nullif(sum({change}) over siblings, 0) as change_share
                from {stored} as segments
                semi join {self.stored_alerts} as alerts using (monitor, window_end, feature)
                window siblings as (partition by monitor, window_end, feature, segment_column)
            ) as ranked
            where segment_rank = 1 and alert_count < checked_count and (
                alert_count = 1
                or change_share >= {MIN_RESPONSIBLE_SHARE}
                    and (alert_count > 0 or mix_share > {MIN_MIX_SHARE}))"""
        # Of several segment columns, the one with the largest share is read last.
        order = "change_share nulls first, segment_column desc"
        for evidence, (end, feature, column, value, _) in self._fetch_rows(select, order):
            evidence.responsible_segments[end, feature] = column, value

    def _read_drivers(self) -> None:
        stored = self._select_stored(self.tables.stored_drivers, "cause not in ('calendar', 'identifier')")
        select = f"select monitor, window_end, feature, importance_rank from {stored}"
        for evidence, (end, feature, _) in self._fetch_rows(select, "importance_rank"):
            evidence.drivers[end].append(feature)

    def _render_is_selected(self, dialect: Dialect) -> str:
        names = (monitor.configured_name for monitor in self.run.monitors)
        return render_is_any_own(dialect, names, self.run.variables.monitors)

    def _select_stored(self, report: StoredReport, condition: str = "true") -> str:
        return f"({report.select_rows(f'({self._render_is_selected(self.dialect)}) and ({condition})')})"

    def _select_current(self, stored: str, fresh: str, columns: str) -> str:
        """Return a report's rows, with those of `fresh` for the newest window, as drift_latest has them."""
        latest = f"""(select monitor as latest_monitor, window_end as latest_end
            from {self.windows}
            where is_latest and {self.is_active}) as latest"""
        return f"""select monitor, {columns} from {stored} as stored
            left join {latest} on latest_monitor = monitor
            where latest_end is null or window_end < latest_end
            union all
            select monitor, {columns} from {fresh} as fresh
            inner join {latest} on latest_monitor = monitor and latest_end = window_end"""

    def _fetch_values(self, select: str, order: str = "window_end") -> list[Any]:
        return self.run.workspace.engine.fetch_values(
            f"select * from ({select}) as evidence where {self._render_is_selected(DUCKDB)} order by {order}"
        )

    def _fetch_rows(self, select: str, order: str = "window_end") -> list[tuple[Evidence, list[Any]]]:
        """Return each row without its first column, after the evidence of the monitor that it names."""
        return [(self.evidence[monitor], values) for monitor, *values in self._fetch_values(select, order)]


def _render_is_subject(dialect: Dialect, features: set[str]) -> str:
    """Return the condition that a check is on no column, or on one of `features` in any letter case."""
    names = ", ".join(f"lower({dialect.quote_literal(name)})" for name in sorted(features))
    return f"feature is null or lower(feature) in ({names or 'null'})"
