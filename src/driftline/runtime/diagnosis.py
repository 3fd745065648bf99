"""Finds the cause of a monitor's failure, and words it without the values that an engine quotes."""

from collections import defaultdict
from dataclasses import dataclass

from driftline.engines.base import Engine
from driftline.errors import DriftlineError, EngineError


@dataclass(frozen=True)
class DerivedExpression:
    """A derived feature's SQL, over the rows of `select`."""

    side: str
    select: str
    feature_name: str
    sql: str


class FailureDiagnosis:
    """A scan computes many expressions at once, so after a failure each derived feature is tried alone."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._expressions: defaultdict[str | None, list[DerivedExpression]] = defaultdict(list)
        self._results: dict[str, EngineError | None] = {}

    def add_expression(self, monitor_name: str, side: str, select: str, feature_name: str, sql: str) -> None:
        """Record a derived feature as a possible cause of the monitor's failure."""
        self._expressions[monitor_name].append(DerivedExpression(side, select, feature_name, sql))

    def translate_error(self, monitor_name: str | None, error: Exception) -> DriftlineError:
        """Return the error to report for a failure of the configured monitor `monitor_name`."""
        if isinstance(error, EngineError):
            return self._find_failing_feature(monitor_name) or EngineError(
                f"reading reference or production failed: {error.redacted_summary}. "
                "Check those relations, reference_where and production_where."
            )
        if isinstance(error, DriftlineError):
            return error
        internal_error = DriftlineError(f"internal error: {type(error).__name__}: {error}")
        internal_error.__cause__ = error
        return internal_error

    def _find_failing_feature(self, monitor_name: str | None) -> EngineError | None:
        for each in self._expressions[monitor_name]:
            error = self._try_expression(each.select, each.sql)
            # If the rows themselves cannot be read, every expression fails.
            if error and not self._try_expression(each.select, None):
                return EngineError(
                    f"features.{each.feature_name} cannot be computed for some {each.side} rows: "
                    f"{error.redacted_summary}. Make its expression return NULL for them."
                )
        return None

    def _try_expression(self, select: str, sql: str | None) -> EngineError | None:
        """Return the error of evaluating `sql` on every row, or of only counting the rows."""
        text = self._engine.dialect.render_cast(f"({sql}\n)", "text")
        query = f"select {f'max(length({text}))' if sql else 'count(*)'} from ({select}) as source_table"
        if query not in self._results:
            try:
                self._engine.fetch_values(query)
                self._results[query] = None
            except EngineError as error:
                self._results[query] = error
        return self._results[query]
