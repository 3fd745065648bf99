"""The lock of a remote engine: a row that one process owns, and renews while it lives."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import NamedTuple, Protocol

from driftline.engines.base import Table
from driftline.errors import EngineError

LEASE_TABLE = "drift_lock"
HEARTBEAT_SECONDS = 5
# A lease whose heartbeat does not change for this long belongs to a process that was killed.
EXPIRY_SECONDS = 6 * HEARTBEAT_SECONDS
POLL_SECONDS = 1


class LeaseState(NamedTuple):
    """Who holds a lease, and the time on its clock when it last renewed it."""

    owner: str
    heartbeat: str


class LeaseStore(Protocol):
    """An engine's operations on the lease in `table`."""

    def claim_lease(self, table: Table, state: LeaseState, expired: LeaseState | None) -> LeaseState | None:
        """Store `state` if the lease is free or is `expired`, and return the lease's state."""

    def renew_lease(self, table: Table, state: LeaseState) -> None:
        """Store `state` if its owner holds the lease."""

    def release_lease(self, table: Table, owner: str) -> None:
        """Free the lease if `owner` holds it."""


class Lease:
    """It belongs to no session, so neither a connection pooler nor an idle timeout can end it.

    Heartbeats are compared with each other and never with a clock, so machines' clocks may differ.
    """

    def __init__(self, store: LeaseStore, neighbour: Table) -> None:
        self.store, self.table, self.owner = store, neighbour.rename(LEASE_TABLE), uuid.uuid4().hex

    @property
    def loss_message(self) -> str:
        """The error of a write after another process has taken the lease over."""
        return f"This run lost the lock on schema {self.table.schema} to another Driftline run."

    @contextmanager
    def hold_lease(self) -> Iterator[None]:
        """Take the lease, once a dead owner's has expired. Raise EngineError if the owner is alive."""
        self._acquire_lease()
        finished = threading.Event()
        thread = threading.Thread(target=copy_context().run, args=[self._renew_until, finished], daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
            # A lease that cannot be released expires.
            with suppress(EngineError):
                self.store.release_lease(self.table, self.owner)

    def _create_state(self) -> LeaseState:
        return LeaseState(self.owner, str(time.time()))

    def _acquire_lease(self) -> None:
        observed, deadline = None, time.monotonic() + EXPIRY_SECONDS
        while True:
            expired = observed if time.monotonic() >= deadline else None
            current = self.store.claim_lease(self.table, self._create_state(), expired)
            if current and current.owner == self.owner:
                return
            if current and observed and current != observed:
                raise EngineError(
                    f"Another Driftline run holds the lock on schema {self.table.schema}. "
                    "This run has changed nothing; start it again when the other has finished."
                )
            observed = current
            time.sleep(POLL_SECONDS)

    def _renew_until(self, finished: threading.Event) -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            # The next heartbeat may succeed. Each write checks that the lease is still held.
            with suppress(EngineError):
                self.store.renew_lease(self.table, self._create_state())
