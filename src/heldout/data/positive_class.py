"""Which of two labels names the cases, as far as their words say."""

import re
from collections.abc import Sequence

from heldout.data.labels import has_yes_and_no, yes_or_no
from heldout.data.names import fold, words
from heldout.data.numbers import number

_CASE = re.compile(
    r"pos(itive)?|cases?|patients?|presen(t|ce)|malignant|disease[ds]?|events?|dead|died|deaths?|"
    r"deceased|sick|ill|affected|infected|cancer|tumou?r|relapsed?|recurr\w+|mutant|yes|true"
).fullmatch
_REFERENCE = re.compile(
    r"neg(ative)?|controls?|ctrl|absen(t|ce)|benign|healthy|normal|none|alive|living|surviv\w+|"
    r"censored|placebo|sham|vehicle|wt|wild(type)?|false"
).fullmatch
_NEGATIONS = ("no", "not", "non", "never", "without", "free")
_PREFIXES = ("non", "un", "in", "im", "ir", "ab", "dis", "a")


def named_case(labels: Sequence[str]) -> int | None:
    """The index of the label that says so; None if neither does, or both."""
    if has_yes_and_no(labels):
        return int(bool(yes_or_no(labels[1])))
    if {number(label) for label in labels} in ({0, 1}, {-1, 1}):
        return int(number(labels[1]) == 1)
    first, second = _polarity(*labels), _polarity(*labels[::-1])
    return None if first == second else int(second > first)


def _polarity(label: str, other: str) -> int:
    """Above zero for a case. A word for either side outweighs a bare negation.

    So a control is less of a case than a non-Hodgkin lymphoma, and abnormal is more than normal.
    """
    own, theirs = words(label).split(), words(other).split()
    if (sign := fold(label)[-1]) in "+-−" and fold(other)[-1] in "+-−":
        return 2 if sign == "+" else -2
    negated, meaning = any(word in _NEGATIONS for word in own), 0
    for word in own:
        stem = next((word[len(p) :] for p in _PREFIXES if word in [p + t for t in theirs]), word)
        negated ^= stem != word
        # What both labels have in common tells nothing, unless one negates it.
        if word not in theirs or (negated and not meaning):
            meaning = bool(_CASE(stem)) - bool(_REFERENCE(stem)) or meaning
    return -2 * meaning or -1 if negated else 2 * meaning
