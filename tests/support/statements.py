"""Records the statements that engines in this process run."""

from contextlib import contextmanager
from unittest.mock import patch

from driftline.engines.base import Engine


@contextmanager
def record_statements():
    with patch.object(Engine, "record_statement", autospec=True, side_effect=Engine.record_statement) as spy:
        statements = []
        yield statements
    statements += [call.args[1] for call in spy.call_args_list]
