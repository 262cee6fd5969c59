"""Numbers and names as they stand in a sentence."""

from heldout.stats.numbers import number, place

PROPER_NAMES = ("Brier", "Huber", "Pearson", "Spearman")


def figure(value: float, digits: int = 3) -> str:
    """To that many significant digits, without an exponent at everyday sizes."""
    return number(value, place(value, digits))


def spoken(label: str) -> str:
    """A metric's label without the capital that it has as a heading."""
    plain = label[1:2].islower() and not label.startswith(PROPER_NAMES)
    return label[0].lower() + label[1:] if plain else label
