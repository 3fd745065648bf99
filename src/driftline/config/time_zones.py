"""The only source of UTC offsets, for Python and for SQL: the tzdata package.

The operating system and each engine have their own copies of that database, which differ after a zone's
rules change.
"""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, cached_property
from importlib.resources import files
from itertools import pairwise
from zoneinfo import ZoneInfo

# The instants that an offset table covers. It is constant, so that the SQL of cached scans is too.
TABLE_START, TABLE_END = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1970, 2060))
# No zone changes its offset twice within this interval.
PROBE_INTERVAL_SECONDS = 3 * 86_400


@dataclass(frozen=True)
class OffsetSlots:
    """Slots of `seconds` from 1970, each with at most one transition, so SQL needs no search.

    Slot i starts with `offsets[i]`, and has `offsets[i + 1]` from the Unix time `changes[i]`.
    """

    seconds: int
    offsets: list[int]
    changes: list[int]


@dataclass(frozen=True)
class OffsetTable:
    """A zone's UTC offsets in seconds. `offsets[i + 1]` applies from the Unix time `transitions[i]`."""

    transitions: tuple[int, ...]
    offsets: tuple[int, ...]

    @cached_property
    def slots(self) -> OffsetSlots:
        """The same offsets by slot."""
        seconds = min((end - start for start, end in pairwise(self.transitions)), default=TABLE_END)
        starts = range(0, self.transitions[-1] + seconds + 1, seconds)
        indexes = [bisect_left(self.transitions, start) for start in starts]
        return OffsetSlots(
            seconds,
            [self.offsets[index] for index in indexes],
            [self.transitions[index] for index in indexes[:-1]],
        )


@cache
def list_zone_names() -> frozenset[str]:
    """Return the IANA names of all time zones."""
    return frozenset((files("tzdata") / "zones").read_text(encoding="utf-8").split())


@cache
def load_zone(name: str) -> ZoneInfo:
    """Return a time zone. `ZoneInfo(name)` would prefer the operating system's database."""
    with (files("tzdata") / "zoneinfo" / name).open("rb") as file:
        return ZoneInfo.from_file(file, key=name)


@cache
def compute_offset_table(name: str) -> OffsetTable:
    """Return a zone's offsets from TABLE_START to TABLE_END. zoneinfo has no public list of transitions."""
    zone = load_zone(name)

    def get_offset(instant: int) -> int:
        return int(datetime.fromtimestamp(instant, zone).replace(tzinfo=UTC).timestamp()) - instant

    transitions, offsets = [], [get_offset(TABLE_START)]
    for start in range(TABLE_START, TABLE_END, PROBE_INTERVAL_SECONDS):
        instants = range(start, start + PROBE_INTERVAL_SECONDS + 1)
        if (offset := get_offset(instants[-1])) != offsets[-1]:
            index = bisect_left(instants, True, key=lambda instant: get_offset(instant) != offsets[-1])
            transitions.append(instants[index])
            offsets.append(offset)
    return OffsetTable(tuple(transitions), tuple(offsets))
