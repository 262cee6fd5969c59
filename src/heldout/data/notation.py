"""How a study's table wrote a column, which is how new rows are then read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notation:
    """The defaults are those of plain numbers.

    Attributes
    ----------
    units
        Each unit with the factor that its numbers are multiplied by. "" stands for none.
    yes_no
        Whether the numbers are 0 and 1, so that any spelling of no and yes can stand for them.
    order
        Of day, month and year, such as "dmy".
    last_year
        The latest year that two digits can mean.
    """

    units: tuple[tuple[str, float], ...] = (("", 1.0),)
    yes_no: bool = False
    order: str | None = None
    last_year: int | None = None


PROPORTIONS = Notation(units=(("", 1.0), ("%", 0.01)))
