"""Numbers and names as they stand in a sentence."""

import numpy as np

PROPER_NAMES = ("Brier", "Huber", "Pearson", "Spearman")


def figure(value: float, digits: int = 3) -> str:
    """To that many significant digits, without an exponent at everyday sizes."""
    if value and not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}".replace("-", "−")
    rounded = float(f"{value:.{digits}g}")
    places = digits - 1 - int(np.floor(np.log10(abs(rounded)))) if rounded else 0
    return f"{rounded + 0:,.{max(places, 0)}f}".replace("-", "−")


def spoken(label: str) -> str:
    """A metric's label without the capital that it has as a heading."""
    plain = label[1:2].islower() and not label.startswith(PROPER_NAMES)
    return label[0].lower() + label[1:] if plain else label
