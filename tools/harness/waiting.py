"""Waiting on conditions, with limits that a loaded machine still meets."""

import time
from http.client import HTTPException
from typing import Callable, TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.05


def wait_for(condition: Callable[[], T | None], what: str = "the condition", seconds: float = 60) -> T:
    """The condition's first true value. A server that does not answer yet counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := condition():
                return value
            last = repr(value)
        except (OSError, HTTPException) as error:
            last = repr(error)
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:g} s for {what}; last got {last}")
        time.sleep(POLL_SECONDS)


def holds_for(condition: Callable[[], object], what: str, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not condition():
            raise AssertionError(f"no longer true: {what}")
        time.sleep(POLL_SECONDS)
