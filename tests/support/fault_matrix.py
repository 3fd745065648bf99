"""Generates monitors that combine features with a gross fault, and their tables on each day."""

import random
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd
from daily_logs import make_log
from feeds import get_day

AXES = {
    "baseline": ["timed", "untimed", "rolling"],
    "versions": ["none", "rollout", "canary"],
    "schedule": ["daily", "overlapping"],
    "labels": ["none", "late"],
    "event": ["none", "retraining", "setting", "purge", "missed", "late", "redaction", "ignoring"],
    "fault": ["none", "scaled", "null", "constant", "dropped", "stopped", "mislabelled", "unrelated"],
}
# The last day of data in each run. The fault is shorter than the rolling baseline, so it is no new level.
RUN_DAYS = (4, 7, 9, 10, 21)
FAULT_DAYS = range(5, 11)
CANARY_DAY, ROLLOUT_DAY, EVENT_DAY, LABEL_DELAY_DAYS = 3, 8, 9, 2


@dataclass(frozen=True)
class Case:
    baseline: str
    versions: str
    schedule: str
    labels: str
    event: str
    fault: str

    @property
    def name(self):
        return "_".join(vars(self).values())

    def is_run(self, day):
        return self.event != "missed" or day not in RUN_DAYS[1:3]

    def list_redacted_columns(self, day):
        if (self.event, day) != ("redaction", EVENT_DAY):
            return []
        return ["x"] if self.versions == "none" else ["x", "version"]

    def get_settings(self, day):
        settings = {"time_column": "day", "adversarial": False}
        # Either way, the first window ends with day 1.
        is_daily = self.schedule == "daily"
        settings |= {
            "window": "1 day" if is_daily else "7 days",
            "start": str(get_day(1 if is_daily else -5)),
        }
        if self.baseline == "rolling":
            settings["reference"] = {"previous": "7 days"}
        if self.versions != "none":
            settings["version_column"] = "version"
        if self.labels == "late":
            settings |= {"prediction_column": "prediction", "target_column": "label"}
        if self.event == "setting" and day >= EVENT_DAY:
            settings["min_rows"] = 45
        if self.event == "ignoring":
            period = {"start": str(get_day(-20)), "end": str(get_day(-8)), "reason": "A known outage"}
            settings["ignore_periods"] = [period]
        return settings

    def make_reference(self, day):
        rows = self._add_model(
            make_log(-34, -14, 100, seed=1 + (self.event == "retraining" and day >= EVENT_DAY))
        )
        return rows.drop(columns="day") if self.baseline == "untimed" else rows

    def make_production(self, day):
        rows = make_log(-13, RUN_DAYS[-1], 100, version="v1")
        if self.versions == "canary":
            rows = pd.concat([rows, make_log(CANARY_DAY, RUN_DAYS[-1], 40, version="v2")], ignore_index=True)
        numbers = (rows["day"] - get_day(0)).dt.days
        if self.versions == "rollout":
            rows.loc[numbers >= ROLLOUT_DAY, "version"] = "v2"
        rows = self._add_model(rows if self.versions != "none" else rows.drop(columns="version"))
        is_faulty = numbers.isin(FAULT_DAYS)
        if self.versions == "canary" and self.fault in ("scaled", "null", "constant"):
            is_faulty &= rows["version"] == "v2"
        if self.fault in ("scaled", "null", "constant"):
            faulty = {"scaled": rows["x"] * 1000, "null": np.nan, "constant": -999}[self.fault]
            rows["x"] = rows["x"].mask(is_faulty, faulty)
        if self.fault == "unrelated":
            rows["twin"] = rows["twin"].mask(is_faulty, -rows["twin"])
        if self.labels == "late":
            rows["label"] = rows["label"].mask(is_faulty & (self.fault == "mislabelled"), -rows["label"])
            rows["label"] = rows["label"].where(numbers <= day - LABEL_DELAY_DAYS)
        is_absent = (numbers > day) | (is_faulty & (self.fault == "stopped"))
        if self.event == "purge" and day >= EVENT_DAY:
            is_absent |= (numbers < 7) & (rows.index % 100 > 0)
        if self.event == "late" and day < EVENT_DAY:
            is_absent |= (numbers >= 4) & (rows.index % 4 == 0)
        rows = rows[~is_absent]
        return rows.drop(columns="x") if self.fault == "dropped" and day in FAULT_DAYS else rows

    def _add_model(self, rows):
        if self.fault == "unrelated":
            rows = rows.assign(twin=rows["x"] / 2)
        if self.labels == "none":
            return rows
        noise = np.random.default_rng(len(rows)).normal(0, 0.2, len(rows))
        return rows.assign(prediction=rows["y"] * 2, label=rows["y"] * 2 + noise)


def cover_combinations(strength, seed=0):
    """Return cases that have every combination of values of any `strength` axes, chosen greedily."""
    cases = [Case(*values) for values in product(*AXES.values())]
    cases = [case for case in cases if case.fault != "mislabelled" or case.labels == "late"]
    random.Random(seed).shuffle(cases)
    combinations_of = {case: set(combinations(vars(case).items(), strength)) for case in cases}
    uncovered, chosen = set().union(*combinations_of.values()), []
    while uncovered:
        chosen.append(max(cases, key=lambda case: len(combinations_of[case] & uncovered)))
        uncovered -= combinations_of[chosen[-1]]
    return chosen
