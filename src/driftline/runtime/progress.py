"""Says how far a long step has come, and ends it early if the run is cancelled."""

import time
from collections.abc import Callable, Collection, Iterator

LOG_INTERVAL_SECONDS = 10


class ProgressLog:
    """Writes at most one line per interval, so a short step writes none."""

    def __init__(self, write_line: Callable[[str], None]) -> None:
        self.write_line, self._logged_at = write_line, time.monotonic()
        self.is_cancelled = False

    def track_items[T](self, items: Collection[T], description: str) -> Iterator[T]:
        """Yield `items`, and log which of them is being worked on."""
        for number, item in enumerate(items, 1):
            self.log_position(number, len(items), description)
            yield item

    def log_position(self, number: int, count: int, description: str) -> None:
        """Log that item `number` of `count` has begun, if a line is due."""
        if self.is_cancelled:
            raise KeyboardInterrupt
        if count > 1 and time.monotonic() - self._logged_at >= LOG_INTERVAL_SECONDS:
            self._logged_at = time.monotonic()
            self.write_line(f"{description} {number} of {count}")
