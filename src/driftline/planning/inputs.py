"""Recognises a monitor whose last run has already checked everything that this run would."""

from collections.abc import Iterator, Mapping

from driftline import __version__
from driftline.config.fingerprints import hash_text
from driftline.planning.plan import Monitor


def compute_inputs_id(monitors: list[Monitor]) -> str | None:
    """Return the fingerprint of all that the newest window of a monitor and its versions depends on.

    Rows after that window do not count. It is None if there is no such window, or if the window is empty,
    because the verdict then depends on the time.
    """
    if not any(window.is_latest and window.production_rows for each in monitors for window in each.windows):
        return None
    inputs = [list(_list_inputs(monitor)) for monitor in monitors]
    return hash_text(repr([__version__, inputs]), 32)


def is_unchanged(monitors: list[Monitor], inputs_id: str | None, checked_ids: Mapping[str, str]) -> bool:
    """Return whether only stored newest windows are planned, and their `inputs_id` is in `checked_ids`."""
    return inputs_id is not None and all(
        checked_ids.get(monitor.name) == inputs_id
        and not monitor.is_rebuild
        and not monitor.window_updates
        and all(window.is_latest and window.end in monitor.history.windows for window in monitor.windows)
        for monitor in monitors
    )


def _list_inputs(monitor: Monitor) -> Iterator[object]:
    yield monitor.name, monitor.settings, monitor.columns, monitor.left_out
    yield monitor.privacy
    yield [entry.is_in_force(monitor.schedule.as_of) for entry in monitor.settings.accepted]
    yield monitor.totals.reference_id, monitor.totals.missing_hash_sum
    for window in monitor.windows:
        if window.is_latest:
            yield window.end, window.rows_id, window.is_provisional
            for volume in (monitor.volume, *monitor.unreferenced_versions.values()):
                yield volume.summarize_through(window.window_id)
    yield list(monitor.unreferenced_versions)
