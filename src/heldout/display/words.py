"""Numbers and names as they stand in a sentence or a label."""

import math
import re

from heldout.stats.numbers import number, place

PROPER_NAMES = ("Brier", "Huber", "Pearson", "Spearman")


def sigfig(value: float, digits: int = 3) -> str:
    """To that many significant digits, without an exponent at everyday sizes."""
    return number(value, place(value, digits))


def beside(value: float | None, decimals: int | None) -> str:
    """To the `decimals` of another number, or to two digits if those would change it by 5%."""
    if value and decimals is not None and math.isfinite(value):
        negligible = abs(value) < 10.0 ** (-decimals - 9)  # Rounding error about zero.
        if abs(round(value, decimals) / value - 1) > 0.05 and not negligible:
            decimals = place(value, 2)
    return number(value, decimals)


def inline(label: str) -> str:
    """A metric's label without the capital that it has as a heading."""
    plain = label[1:2].islower() and not label.startswith(PROPER_NAMES)
    return label[0].lower() + label[1:] if plain else label


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: object) -> str:
    """Without line breaks and control characters, which XML and table rows cannot hold."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+", " ", str(text))
