"""The constants that SQL models need. Templates read this module through the macro `get_constants`."""

from driftline.engines.dialects import DUCKDB
from driftline.messages.notes import MASKED_COLUMN
from driftline.planning.bins import *  # noqa: F403
from driftline.planning.plan import WHOLE_TABLE  # noqa: F401

MASKED_COLUMN_SQL = DUCKDB.quote_literal(MASKED_COLUMN)
