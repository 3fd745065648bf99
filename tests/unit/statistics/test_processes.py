"""Fits in other processes equal those in this one."""

import os

import numpy as np
import pytest
from joblib import cpu_count

from driftline.statistics.classifier import ClassifierDataset
from driftline.statistics.processes import MIN_PARALLEL_FITS, map_fits
from driftline.statistics.window_fits import fit_window


@pytest.fixture(autouse=True)
def allow_all_cores(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)


def test_results_and_their_order_do_not_depend_on_the_process():
    rng = np.random.default_rng(0)
    datasets = [
        ClassifierDataset.from_sides(
            rng.normal(size=(80, 2)), rng.normal(shift, size=(80, 2)), np.zeros(2, bool)
        )
        for shift in range(MIN_PARALLEL_FITS)
    ]
    pairs = list(zip(datasets, datasets, strict=True))
    for actual, pair in zip(map_fits(fit_window, pairs, len(pairs)), pairs, strict=True):
        expected = fit_window(pair)
        assert actual.estimate == actual.alerting_estimate == expected.estimate
        assert actual.importances.tolist() == expected.importances.tolist()


def test_only_many_fits_leave_this_process():
    def list_process_ids(count):
        return set(map_fits(lambda _: os.getpid(), range(count), count))

    assert list_process_ids(MIN_PARALLEL_FITS - 1) == {os.getpid()}
    assert (os.getpid() in list_process_ids(MIN_PARALLEL_FITS)) == (cpu_count() == 1)
