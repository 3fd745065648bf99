"""The exceptions that Driftline raises for a problem that the user can fix."""

import re
from collections.abc import Mapping

# An engine quotes the text that it could not read, which may go on past the line, and prints numbers bare.
QUOTED_TEXT = re.compile(r"""(?<!\w)['"](.*['"]|.*)""")
NUMBER = re.compile(r"(?<![\w.])-?\d[\w.+-]*")


class DriftlineError(Exception):
    """Base class. The message names the cause and, where there is one, the fix."""


class SettingsError(DriftlineError):
    """A monitor setting or run variable is invalid, or names a column that does not exist."""


class InputError(DriftlineError):
    """A file, data frame or database is missing, unreadable or ambiguous."""


class MonitorDataError(DriftlineError):
    """The data exceeds a limit or has nothing that can be compared."""


class EngineError(DriftlineError):
    """The database rejected a statement."""

    @property
    def summary(self) -> str:
        """The first line of the message, without the statement that follows it."""
        return str(self).strip().splitlines()[0]

    @property
    def redacted_summary(self) -> str:
        """The summary without anything that may be a value from the data, and without a final period."""
        return NUMBER.sub("(number removed)", QUOTED_TEXT.sub("(quoted text removed)", self.summary)).rstrip(
            "."
        )


class RunError(DriftlineError):
    """Some monitors failed. The other monitors' results are stored."""

    def __init__(self, errors: Mapping[str, DriftlineError]) -> None:
        self.errors = dict(errors)
        super().__init__("\n".join(f"Driftline monitor '{name}': {error}" for name, error in errors.items()))
