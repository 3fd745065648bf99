"""Report tables that follow the contracts, for testing their readers without running a model."""

import json
from collections import defaultdict
from datetime import datetime, timedelta

import duckdb
import pyarrow

from driftline.embedded.package import read_reports
from driftline.findings.checks import Reason
from driftline.messages.checks import render_reason
from driftline.reporting import queries
from driftline.reporting.database_file import DatabaseFile
from driftline.reporting.tables import OPTIONAL_TABLES

CONTRACTS = {
    model["name"]: {column["name"]: column["data_type"] for column in model["columns"]}
    for model in read_reports().values()
}
# The tables that the first release did not write.
ADDED_TABLES = OPTIONAL_TABLES
LAST_END = datetime(2024, 3, 11)
WEEK = timedelta(days=7)


class ReportTables:
    """Rows to save. By default each is a healthy row of monitor `sales` in the week to LAST_END."""

    def __init__(self):
        self.rows = defaultdict(list)
        self.verdicts = {}

    def add_row(self, table, *, window_end=LAST_END, **values):
        assert set(values) <= set(CONTRACTS[table])
        window = {"monitor": "sales", "window_start": window_end - WEEK, "window_end": window_end}
        self.rows[table].append({**window, "status": "ok", "computed_at": LAST_END, **values})
        return self

    def add_window(self, table="drift_summary", **values):
        defaults = {
            "reference_rows": 5000,
            "production_rows": 700,
            "total_features_checked": 2,
            "number_of_drifted_features": 0,
            "drift_share": 0.0,
            "drift_share_threshold": 0.5,
            "auc_threshold": 0.7,
            "alert": False,
            "report_json": json.dumps({"drift_share": values.get("drift_share", 0.0)}),
            "reference_id": "r1",
            "settings_id": "s1",
        }
        return self.add_row(table, **defaults | values)

    def set_health(self, health, monitor="sales", **values):
        """Store a monitor's verdicts in drift_latest. Otherwise it has none, as in an earlier format."""
        defaults = {"health_reason": f"Stored as {health}.", "has_verdict": health != "unchecked"}
        self.verdicts[monitor] = {"health": health} | defaults | values
        return self

    def add_check(self, feature, check_name="drift", reason=None, **values):
        outcome = "not_checked" if reason and not reason.allows_pass else "passed"
        values |= {"outcome": outcome, "reason_code": reason, "reason": reason and render_reason(reason)}
        return self.add_row("drift_checks", feature=feature, check_name=check_name, **values)

    def add_feature(self, name, **values):
        defaults = {
            "stattest": "ks",
            "drift_score": 0.01,
            "drift_detected": False,
            "alert": False,
            "is_rebuild": False,
        }
        return self.add_row("drift_features", feature=name, **defaults | values)

    def add_bins(self, feature, labels, kind="category", **values):
        for order, label in enumerate(labels):
            self.add_row(
                "drift_distributions",
                feature=feature,
                bin=label,
                bin_order=order,
                bin_kind=kind,
                reference_share=1 / len(labels),
                production_share=(order + 1) / sum(range(len(labels) + 1)),
                **values,
            )
        return self

    def add_alert(self, feature, message, table="drift_alerts", **values):
        defaults = {"kind": "drift", "severity": "warning", "first_seen_at": LAST_END}
        message = " ".join(filter(None, [message, values.get("recommendation")]))
        return self.add_row(table, feature=feature, message=message, **defaults | values)

    def add_incident(self, feature, message, **values):
        defaults = {
            "incident_id": f"i{len(self.rows['drift_incidents'])}",
            "kind": "drift",
            "severity": "warning",
            "status": "open",
            "started_at": LAST_END - WEEK,
            "last_window_start": LAST_END - WEEK,
            "last_window_end": LAST_END,
            "window_count": 1,
            "first_window_end": LAST_END,
        }
        return self.add_row("drift_incidents", feature=feature, message=message, **defaults | values)

    def add_metric(self, metric, reference_value, realized_value, table="drift_performance", **values):
        return self.add_row(
            table, metric=metric, reference_value=reference_value, realized_value=realized_value, **values
        )

    def add_failure(self, message, monitor="sales", has_window=True):
        window = {} if has_window else {"window_start": None, "window_end": None}
        row = {"monitor": monitor, "window_start": LAST_END - WEEK, "window_end": LAST_END} | window
        row["computed_at"] = LAST_END + WEEK
        self.rows["drift_latest"].append(row | {"status": "error", "alert": True, "number_of_alerts": 1})
        alert = {"kind": "monitor_error", "severity": "critical", "message": message}
        self.rows["drift_latest_alerts"].append(row | alert)
        return self

    def save(self, path, schema="main_drift", without=()):
        """A monitor with no explicit row in drift_latest gets its newest window and that window's alerts."""
        with duckdb.connect(path) as connection:
            connection.execute(f"create schema {schema}; use {schema}")
            for table, columns in CONTRACTS.items():
                connection.execute(f"create table {table} ({', '.join(map(' '.join, columns.items()))})")
                if self.rows[table]:
                    rows = pyarrow.table(
                        {name: [row.get(name) for row in self.rows[table]] for name in columns}
                    )
                    connection.from_arrow(rows).insert_into(table)
            shared_columns = ", ".join(CONTRACTS["drift_summary"].keys() & CONTRACTS["drift_latest"].keys())
            connection.execute(
                f"""create temp table newest as
                   select {shared_columns} from drift_summary anti join drift_latest using (monitor)
                   qualify window_end = max(window_end) over (partition by monitor);
                   insert into drift_latest by name from newest;
                   insert into drift_latest_alerts by name
                   from drift_alerts semi join newest using (monitor, window_end)"""
            )
            for monitor, values in self.verdicts.items():
                assignments = ", ".join(f"{name} = ?" for name in values)
                connection.execute(
                    f"update drift_latest set {assignments} where monitor = ?", [*values.values(), monitor]
                )
            for table in without:
                connection.execute(f"drop table {table}")
        return path


def read_saved_reports(tables, directory, **options):
    with DatabaseFile(tables.save(directory / "db.duckdb")).connect() as connection:
        return queries.read_reports(connection, **options)


def build_drifted_sales(price="price", category="web"):
    """Three weeks, in the last of which `price` alerts and `channel` differs for an accepted reason."""
    reports = ReportTables()
    for weeks_ago in (2, 1):
        end = LAST_END - weeks_ago * WEEK
        reports.add_window(window_end=end).add_feature(price, window_end=end).add_feature(
            "channel", window_end=end
        )
    auc = {"adversarial_auc": 0.91, "adversarial_auc_low": 0.9, "adversarial_auc_high": 0.92}
    reports.add_window(
        alert=True, number_of_drifted_features=2, drift_share=1.0, auc_without_artefacts=0.84, **auc
    )
    reports.add_feature(price, drift_score=0.42, drift_detected=True, alert=True)
    reports.add_feature(
        "channel",
        stattest="total_variation",
        drift_score=0.5,
        drift_detected=True,
        accepted_reason=f"We launched {category}.",
    )
    reports.add_bins(price, ["1 to 4", "5 to 9", "10 to 20"], "range").add_bins("channel", ["shop", category])
    reports.add_alert(price, f"{price} has moved.", recommendation=f"Retrain on recent {price}.")
    reports.add_row(
        "drift_drivers",
        feature=price,
        importance_rank=1,
        feature_auc=0.8,
        cause="population_change",
        recommendation="The population has changed.",
    )
    reports.add_row(
        "drift_segments",
        segment_column="channel",
        segment_value=category,
        feature=price,
        drift_score=0.6,
        alert=True,
        mix_share=0.25,
    )
    reports.add_metric("mae", 3.0, 4.5)
    reports.add_check(price).add_check("channel").add_check(None, "adversarial", Reason.BASELINE_TOO_VARIABLE)
    reports.add_row(
        "drift_splits", split="shuffled", is_recommended=False, reason="Too easy.", adversarial_auc=0.5
    )
    reports.add_row(
        "drift_splits",
        split="last_month",
        is_recommended=True,
        reason="Nearest.",
        adversarial_auc=0.88,
        production_auc=0.91,
    )
    reports.add_row("drift_columns", column_name=f"{price} id", is_watched=False, reason="An identifier.")
    return reports


def build_wide_monitor(feature_count=60):
    """Three weeks. f07 and f40 alert now, f40 critically; f55 alerted in the first week; f20 differs."""
    reports = ReportTables()
    for weeks_ago in (2, 1, 0):
        window = {"window_end": LAST_END - weeks_ago * WEEK}
        severities = {2: {55: "warning"}, 1: {}, 0: {7: "warning", 40: "critical"}}[weeks_ago]
        reports.add_window(alert=bool(severities), **window)
        for index in range(feature_count):
            name, is_alert = f"f{index:02}", index in severities
            verdicts = {"alert": is_alert, "drift_detected": is_alert or index == 20}
            reports.add_feature(name, drift_score=(feature_count - index) / 1000, **verdicts, **window)
            reports.add_bins(name, ["a", f"{name} in week {3 - weeks_ago}"], **window)
            if is_alert:
                reports.add_alert(
                    name, f"{name} moved in week {3 - weeks_ago}.", severity=severities[index], **window
                )
    return reports
