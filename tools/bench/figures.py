"""A measured figure, and how it is printed."""

from typing import Iterable, NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = ""
    limit: float | None = None


def report(name: str, figures: Iterable[Figure]) -> bool:
    """Prints each as it comes. Returns whether all are within their limits."""
    print(name, flush=True)
    missed = 0
    for what, value, unit, limit in figures:
        met = limit is None or value <= limit
        missed += not met
        target = "" if limit is None else f"at most {limit:.4g}" + ("" if met else ": MISSED")
        number = f"{value:.3g}" if value < 999 else f"{value:.0f}"
        print(f"  {what:64}{number:>8} {unit:7}{target}".rstrip(), flush=True)
    return not missed
