"""Mistakes that a user can correct: one line of problem, one of remedy, and no traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from errno import EDQUOT, ENOSPC


class HeldoutError(Exception):
    def __init__(self, problem: str, remedy: str) -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    @property
    def causes(self) -> Sequence["HeldoutError"]:
        return [self]

    def __str__(self) -> str:
        return "\n".join(f"{cause.problem}\n  {cause.remedy}" for cause in self.causes)


class SeveralErrors(HeldoutError):
    """Independent mistakes, shown together so that one edit can correct them all."""

    def __init__(self, errors: Sequence[HeldoutError]) -> None:
        super().__init__(errors[0].problem, errors[0].remedy)
        self.args = (errors,)
        self._causes = [cause for error in errors for cause in error.causes]

    @property
    def causes(self) -> Sequence[HeldoutError]:
        return self._causes


def raise_all(errors: Sequence[HeldoutError]) -> None:
    if errors:
        raise SeveralErrors(errors)


def explain_os_error(error: OSError) -> HeldoutError:
    remedy = (
        "Free some space" if error.errno in (ENOSPC, EDQUOT) else "Check the path and its rights"
    )
    return HeldoutError(str(error), f"{remedy}, then try again. Finished work is kept.")


def suggest(word: str, choices: Iterable[str]) -> str:
    """A remedy for an unknown name: the nearest known one, or else a list of them."""
    known = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), known, n=1):
        return f"Did you mean {known[nearest[0]]!r}?"
    names = list(known.values())
    return f"Use one of: {', '.join(names[:25])}{', ...' if len(names) > 25 else '.'}"
