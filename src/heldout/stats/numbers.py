"""Numbers and names as they are printed: no more digits than the interval supports."""

import math
from collections.abc import Iterable, Sequence

from heldout.stats.estimates import Interval

MISSING = "–"


def number(value: float | None, decimals: int | None = None) -> str:
    """To `decimals` places (tens, hundreds, ... if negative), or else to three digits."""
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if decimals is None:
        decimals = max(place(value, 3), 0) if abs(value) < 1e9 else place(value, 3)
    rounded = round(value, decimals) + 0.0  # Adding zero turns −0.0 into 0.0.
    if rounded and not 1e-5 <= abs(rounded) < 1e9:
        text = f"{rounded:.{max(decimals - place(rounded, 1), 0)}e}"
    else:
        text = f"{rounded:,.{max(decimals, 0) if rounded or decimals < 7 else 0}f}"
    return text.replace("-", "−")


def rough(value: float | None) -> str:
    """To two digits, for what is itself only an estimate of precision."""
    return number(value, place(value, 2) if value and math.isfinite(value) else None)


def decimals_for(estimate: Interval) -> int | None:
    """The place of the second significant digit of the interval's width."""
    ends = [v for v in (estimate.low, estimate.high, estimate.value) if v is not None]
    ends = [v for v in ends if math.isfinite(v)]
    width = max(ends) - min(ends) if ends else 0.0
    # A width at the level of rounding error says nothing about precision.
    return place(width, 2) if width > 1e-9 * max(map(abs, ends), default=0) else None


def _within(estimate: Interval, x: float | None) -> str:
    """In an interval that excludes zero, no number is rounded to it."""
    decimals = decimals_for(estimate)
    one_sign = (estimate.low or 0) > 0 or (estimate.high or 0) < 0
    if decimals is not None and one_sign and x and math.isfinite(x):
        decimals = max(decimals, place(x, 1))
    return number(x, decimals)


def value(estimate: Interval) -> str:
    return _within(estimate, estimate.value)


def bounds(estimate: Interval) -> str:
    if estimate.low is None and estimate.high is None:
        return MISSING
    low = -math.inf if estimate.low is None else estimate.low
    high = math.inf if estimate.high is None else estimate.high
    return f"{_within(estimate, low)} to {_within(estimate, high)}"


def interval(estimate: Interval) -> str:
    """Such as "0.91 (0.84 to 0.95)"; the value alone if it has no interval, or cannot vary."""
    span = bounds(estimate)
    if estimate.value is None or estimate.low == estimate.high:
        return value(estimate)
    return f"{value(estimate)} ({span})"


def p_value(p: float) -> str:
    if p < 0.001:
        return "< 0.001"
    return "> 0.99" if p > 0.99 else number(p, 3 if p < 0.1 else 2)


def p_clause(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def percent(share: float) -> str:
    """A level or a share that was set, not measured."""
    return f"{100 * share:.6g}%"


def share(part: float, whole: float) -> str:
    """Such as "12 (30%)"."""
    if not whole:
        return MISSING
    rounded = f"{100 * part / whole:.0f}"
    if 0 < part < whole:
        rounded = {"0": "<1", "100": ">99"}.get(rounded, rounded)
    return f"{part:,.0f} ({rounded}%)"


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], limit: int = 8, last: str = "and") -> str:
    """Such as "a, b and c"."""
    words = list(names)
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def setting(given: object) -> str:
    """A parameter's value as a config would give it."""
    if isinstance(given, float):
        return f"{given:.4g}"
    if isinstance(given, Sequence) and not isinstance(given, str):
        return f"[{', '.join(map(setting, given))}]"
    return str(given)


def settings(params: dict[str, object]) -> str:
    return ", ".join(f"{name}={setting(given)}" for name, given in params.items())


def place(size: float, digits: int) -> int:
    """The decimal place of a number's `digits`-th significant digit."""
    return digits - 1 - math.floor(math.log10(abs(size))) if size else 0
