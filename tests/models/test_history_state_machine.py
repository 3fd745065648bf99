"""Seeded random sequences of events, checked against an independent model of the rules for history."""

import random
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from feeds import DAILY, get_day, make_feed
from scipy.stats import ks_2samp

from driftline.embedded.package import list_model_files
from driftline.errors import RunError

pytestmark = pytest.mark.slow

MONITOR_COUNT, RUN_COUNT = 8, 12
EVENTS = ["late_row", "late_row", "edit", "deduplicate", "retention", "retraining", "new_setting", "nothing"]


class Killed(BaseException):
    pass


@dataclass
class ExpectedMonitor:
    """The source, and for each stored day the rows, reference and setting that its result must come from."""

    rng: random.Random
    reference: tuple = (2, 4, 6, 8)
    ks_alpha: float = 0.05
    rows: dict = field(default_factory=dict)
    stored: dict = field(default_factory=dict)

    def apply_event(self, today):
        rng, event = self.rng, self.rng.choice(EVENTS)
        self.rows.setdefault(today, [rng.randint(2, 9) for _ in range(3)])
        day = rng.choice(list(self.rows))
        if event == "late_row":
            self.rows[day].append(rng.randint(2, 9))
        elif event == "edit" and self.rows[day]:
            self.rows[day][0] += 10
        elif event == "deduplicate":
            del self.rows[day][-1:]
        elif event == "retention":
            self.rows |= {old: [] for old in self.rows if old < day}
        elif event == "retraining":
            self.reference = rng.choice([(2, 4, 6, 8), (3, 3, 9), (5, 6, 7, 8, 9)])
        elif event == "new_setting":
            self.ks_alpha = rng.choice([0.05, 0.2])

    def run(self, today, is_rebuild):
        oldest_day = min((day for day, rows in self.rows.items() if rows), default=None)
        if is_rebuild and oldest_day is None and any(rows for rows, _ in self.stored.values()):
            return
        self.stored = {} if is_rebuild else self.stored
        for day in range(1, today + 1):
            rows, context = tuple(self.rows.get(day, ())), (self.reference, self.ks_alpha)
            old_rows, old_context = self.stored.get(day, ((), context))
            is_retention = len(rows) < len(old_rows) and (not rows or day == oldest_day)
            if old_context == context and not is_retention:
                self.stored[day] = rows, context

    def list_results(self):
        return [
            [get_day(day), len(rows), ks_alpha, round(ks_2samp(reference, rows).statistic, 9) if rows else -1]
            for day, (rows, (reference, ks_alpha)) in sorted(self.stored.items())
        ]


def kill_after(model_count):
    def report_progress(built_count, _):
        if built_count == model_count:
            raise Killed

    return report_progress


@pytest.mark.parametrize("seed", [0, 1])
def test_history_follows_the_rules(project, seed):
    rng = random.Random(seed)
    expected = {
        f"m{index}": ExpectedMonitor(random.Random(f"{seed}.{index}")) for index in range(MONITOR_COUNT)
    }
    today, model_count = 1, len(list_model_files())
    for run_number in range(RUN_COUNT):
        today += rng.choice([0, 1, 1, 2])
        pairs = {}
        for name, monitor in expected.items():
            monitor.apply_event(today)
            feed = make_feed(monitor.rows).astype({"day": "datetime64[us]", "x": "int64"})
            pairs[name] = {"x": monitor.reference}, feed, {"ks_alpha": monitor.ks_alpha}
        monitors = project.load_monitors(pairs, **DAILY, start="2024-03-01")
        selected = [name for name in expected if not run_number or rng.random() < 0.8]
        rebuilt = [name for name in selected if rng.random() < 0.15]
        options = {"as_of": str(get_day(today + 1)), "drift_only": selected}
        if run_number and rng.random() < 0.5:
            # The run is killed shortly before or among its reports, and the next one has no drift_rebuild.
            select_newest = "select monitor, max(computed_at) from main_drift.drift_features group by monitor"
            before = dict(project.query(select_newest).to_numpy())
            with pytest.raises(Killed):
                killer = kill_after(rng.randint(model_count - 16, model_count - 1))
                project.run(monitors, **options, drift_rebuild=rebuilt, report_progress=killer)
            after = dict(project.query(select_newest).to_numpy())
            rebuilt, requested = [name for name in rebuilt if after[name] != before[name]], []
        else:
            requested = rebuilt
        with suppress(RunError):
            project.run(monitors, **options, drift_rebuild=requested)
        for name in selected:
            expected[name].run(today, name in rebuilt)

        features = project.read_report("drift_features").fillna({"drift_score": -1}).round({"drift_score": 9})
        for name, monitor in expected.items():
            rows = features.loc[
                features["monitor"] == name, ["window_start", "production_rows", "threshold", "drift_score"]
            ]
            assert rows.to_numpy().tolist() == monitor.list_results(), (run_number, name)
        key = ["monitor", "window_end", "production_rows", "computed_at"]
        assert project.read_report("drift_summary")[key].equals(features[key])
