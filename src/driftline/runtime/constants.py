"""The constants that SQL needs. Templates read this module through the macro `get_constants`."""

from driftline.alerts.samples import WHOLE_TABLE  # noqa: F401
from driftline.config.durations import DAY_SECONDS  # noqa: F401
from driftline.messages.health import STALE  # noqa: F401
from driftline.messages.notes import MASKED_COLUMN  # noqa: F401
from driftline.planning.bins import *  # noqa: F403
from driftline.planning.sampling import CONTENT_LENGTH, CONTENT_ROWS_PER_BUCKET, PRODUCTION_ROWS_PER_BUCKET  # noqa: F401
from driftline.planning.text_profiles import PROFILED_LENGTH, TEXT_FORMS  # noqa: F401
from driftline.statistics.tasks import MAX_MAGNITUDE  # noqa: F401
from driftline.statistics.tokens import UNSPACED_RANGES

# Separates the names in an aggregated list of features.
NAME_SEPARATOR = "\x1f"
# Hashes are integers from 0 up to this, which a double holds exactly.
HASH_RANGE = 2**52
# Sums of hashes are taken modulo these primes, so that they fit a bigint.
ROW_HASH_MODULUS, GROUP_HASH_MODULUS = 4_294_967_291, 9_007_199_254_740_881
# Rows are split by hash into this many groups, whose sizes show how many rows are copies.
HASH_GROUP_COUNT = 64
# One word. In a script without spaces, each character counts as one.
WORD_PATTERN = rf"[{UNSPACED_RANGES}]|[^\s{UNSPACED_RANGES}]+"

# For engines whose own parser fails on malformed text, or guesses: a real date with an optional time,
# and a date and time with an offset.
_LEAP_YEAR = r"(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_MONTH_DAY = r"((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = rf"^ *(?!0000)(\d{{4}}-{_MONTH_DAY}|{_LEAP_YEAR}-02-29)"
_TIME = r"[T ]([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?"
ISO_LOCAL_PATTERN = f"{_DATE}({_TIME})? *$"
ISO_ZONED_PATTERN = rf"{_DATE}{_TIME} ?(Z|UTC|[+-](0\d|1[0-5])(:?[0-5]\d)?) *$"
