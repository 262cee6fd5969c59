"""Which spellings are one label, and which labels say yes, no or nothing.

`model.joblib` carries this code, so it uses no config and no pyarrow.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from heldout.data.names import fold, tidy
from heldout.data.numbers import NO_NUMBER, number

# As R, Python, databases and spreadsheets in several languages write a boolean.
_PAIRS = (
    *(("0", "1"), ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t")),
    *(("falsch", "wahr"), ("faux", "vrai"), ("falso", "verdadero"), ("unchecked", "checked")),
)
NO, YES = (frozenset(words) for words in zip(*_PAIRS, strict=True))

_IS_GENOTYPE = re.compile(r"(?:([a-hj-z])/?\1)+", re.IGNORECASE).fullmatch
_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_IS_NO_ANSWER = re.compile(
    r"(?:-?\d+\W+)?(?:"
    r"(?:un|in|not?\W?|don\W?t |do not )(?:know|sure|specif|determin|avail|applic|record|report|"
    r"stat|assess|measur|test|done|ask|answer|respons$|data|eval|conclus|collect|provid|clear|"
    r"info).*|unk|dk|missing.*|refused?|declined|prefer not.*|pending|tbd|\?+)"
).fullmatch


def label_key(label: str) -> str:
    """The same for spellings that differ in case, spacing, character width or a final point.

    In a genotype such as Aa, the case is the meaning.
    """
    if _IS_GENOTYPE(label):
        return label
    return _SPACE.sub("", fold(label)).removesuffix(".") or label


def yes_or_no(text: str) -> bool | None:
    word = label_key(text).removesuffix(".0")
    return True if word in YES else False if word in NO else None


def has_yes_and_no(labels: Sequence[str]) -> bool:
    """Whether two of them are a pair: the letters of "T" and "N" are none."""
    keys = set(map(label_key, labels))
    if len(keys) == 2 and keys & NO and keys & YES and not all(len(key) == 1 for key in keys):
        return True
    return any(no in keys and yes in keys for no, yes in _PAIRS)


def is_no_answer(text: str) -> bool:
    """Whether it says that there is no value, as "Unknown" and "not recorded" do."""
    return text.casefold() in NO_NUMBER or bool(_IS_NO_ANSWER(fold(text)))


def find_label(labels: Sequence[str], texts: Sequence[str]) -> list[int | None]:
    """Each text's index among the labels: as typed, or else as the only one that means the same."""
    exact, boolean = {label: index for index, label in enumerate(labels)}, has_yes_and_no(labels)
    if all(text in exact for text in texts):
        return [exact[text] for text in texts]

    def meanings(text: str) -> list[object]:
        answer = yes_or_no(text) if boolean else None
        return [label_key(text), number(text), None if answer is None else (answer,)]

    alike: dict[object, set[int]] = defaultdict(set)
    for index, label in enumerate(labels):
        for meaning in meanings(label):
            alike[meaning].add(index)
    only = {key: min(found) for key, found in alike.items() if key is not None and len(found) == 1}
    return [
        exact[text] if text in exact else next((only[m] for m in meanings(text) if m in only), None)
        for text in map(tidy, texts)
    ]


def match_labels(name: str, labels: Sequence[str], texts: Sequence[str]) -> list[float]:
    """For the labels of new rows, indices into a feature's; `len(labels)` for an unseen one.

    Where the feature is a tick box, no is its blank, which is NaN.
    """
    found: list[float | None] = list(find_label(labels, texts))
    if len(labels) == 1 and (yes_or_no(labels[0]) or label_key(labels[0]) in "x✓✔"):
        ticks = {True: 0, False: float("nan"), None: None}
        found = [ticks[yes_or_no(t)] if i is None else i for t, i in zip(texts, found, strict=True)]
    answers = [text for text in texts if not is_no_answer(text)]
    respelt = len(answers) == 2 or (answers and has_yes_and_no(labels))
    if len(labels) == 2 and respelt and set(found) == {None}:
        raise ValueError(
            f"Column {name!r} holds {' and '.join(map(repr, answers[:2]))}, where the study has "
            f"{labels[0]!r} and {labels[1]!r}."
        )
    return [len(labels) if index is None else index for index in found]


def replaced(texts: Sequence[str], replacements: Mapping[str, str]) -> list[str]:
    """A number is replaced however it is written: -999 stands for -999.0 and -999,00 too."""
    keys = {label_key(old): new for old, new in replacements.items()}
    numbers = {number(old): new for old, new in replacements.items() if number(old) is not None}

    def replacement(text: str) -> str:
        value = number(text, ",") if number(text) is None else number(text)
        return replacements.get(text, keys.get(label_key(text), numbers.get(value, text)))

    return list(map(replacement, texts))
