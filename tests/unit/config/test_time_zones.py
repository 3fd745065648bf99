"""Python and SQL take their UTC offsets from one source."""

import zoneinfo
from datetime import UTC, datetime
from importlib.resources import files

import duckdb
import numpy as np
import pytest

from driftline.api.timeline import read_timeline
from driftline.config.durations import to_local_seconds
from driftline.config.time_zones import TABLE_END, TABLE_START, compute_offset_table, load_zone
from driftline.engines.dialects import DUCKDB
from driftline.readers.source import Source


@pytest.mark.parametrize(
    "timezone", ["UTC", "Etc/GMT+5", "Asia/Kathmandu", "America/Winnipeg", "Australia/Lord_Howe", "Asia/Gaza"]
)
def test_sql_and_python_give_the_same_local_time(timezone):
    instants = np.random.default_rng(0).integers(TABLE_START, TABLE_END, 2000).tolist()
    instants += [each + shift for each in compute_offset_table(timezone).transitions for shift in (-1, 0)]
    local_time = DUCKDB.render_local_time("make_timestamp(seconds * 1000000)", timezone)
    rows = duckdb.connect().execute(
        f"select epoch({local_time}) from unnest(?::bigint[]) as instants(seconds)", [instants]
    )
    expected = [to_local_seconds(datetime.fromtimestamp(each, UTC), timezone) for each in instants]
    assert [seconds for (seconds,) in rows.fetchall()] == expected


def test_timeline_and_schedule_agree_after_a_change_of_rules():
    moment = datetime(2027, 1, 5, 5, 30, tzinfo=UTC)
    source = Source(f"(select timestamptz '{moment}' as logged_at)")
    settings = {"time_column": "logged_at", "timezone": "America/Winnipeg"}
    timeline = read_timeline(duckdb.connect(), source, settings)
    assert timeline.seconds.tolist() == [to_local_seconds(moment, "America/Winnipeg")]


def test_zone_database_of_the_operating_system_is_ignored(tmp_path):
    (tmp_path / "Asia").mkdir()
    (tmp_path / "Asia/Tokyo").write_bytes((files("tzdata") / "zoneinfo/UTC").read_bytes())
    zoneinfo.reset_tzpath([tmp_path])
    zoneinfo.ZoneInfo.clear_cache()
    load_zone.cache_clear()
    try:
        assert to_local_seconds(datetime(1970, 1, 1, tzinfo=UTC), "Asia/Tokyo") == 9 * 3600
    finally:
        zoneinfo.reset_tzpath()
