"""A comparison builds independent models at the same time."""

import itertools
import threading

import numpy as np
import pandas as pd
import pytest

import driftline
from driftline.api.comparison import run_comparison
from driftline.embedded import runner
from driftline.runtime.builder import Builder

RANDOM = np.random.default_rng(0)
REFERENCE, PRODUCTION = (
    pd.DataFrame({"x": RANDOM.normal(shift, size=600), "shop": RANDOM.choice(list("abc"), 600)})
    for shift in (0, 1)
)


def test_the_reports_do_not_depend_on_the_thread_count(monkeypatch):
    actual = driftline.compare(REFERENCE, PRODUCTION, segments=["shop"])
    monkeypatch.setattr(runner, "THREAD_COUNT", 1)
    expected = driftline.compare(REFERENCE, PRODUCTION, segments=["shop"])
    assert actual.has_alert
    for name in ("features", "drivers", "segments", "checks"):
        tables = (getattr(each, name) for each in (actual, expected))
        pd.testing.assert_frame_equal(*(each.select_dtypes(exclude="datetime") for each in tables))


def test_an_interrupt_ends_a_running_python_model(monkeypatch):
    build_model, has_started = Builder.build_python_model, threading.Event()

    def build_endlessly(builder, name, code):
        if name == "int_drift__adversarial":
            has_started.set()
            for number in itertools.count():
                builder.run.progress.log_position(number, 1, "item")
        if name == "int_drift__ks_tests":
            assert has_started.wait(60)
        build_model(builder, name, code)

    def raise_interrupt(*_):
        if has_started.is_set():
            raise KeyboardInterrupt

    threads = set(threading.enumerate())
    monkeypatch.setattr(Builder, "build_python_model", build_endlessly)
    with pytest.raises(KeyboardInterrupt):
        run_comparison(REFERENCE, PRODUCTION, {}, report_progress=raise_interrupt)
    assert set(threading.enumerate()) <= threads
