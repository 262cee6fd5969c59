"""Names and labels: kept as typed, matched without regard to case or stray spaces."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from heldout.errors import HeldoutError, suggest

_INVISIBLE = dict.fromkeys(map(ord, "\0\u200b\u2060\ufeff"))
_WORD_BREAK = re.compile(r"[^\w#]+|_|(?<=[a-z])(?=[A-Z])")


def tidy(text: str) -> str:
    """Without the differences that nobody can see."""
    if text.isascii():
        return text.replace("\0", "").strip()
    return unicodedata.normalize("NFC", text.translate(_INVISIBLE)).strip()


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())


def words(name: str) -> str:
    """In lower case with a space between words, be it `visitDate` or `VISIT_DATE`."""
    return " ".join(_WORD_BREAK.sub(" ", name).casefold().split())


def listing(items: Sequence[object], most: int = 5) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


class Lookup:
    """Finds a name: exactly or, failing that, as the only one that folds alike."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact = {name: index for index, name in enumerate(names)}
        self.folded: dict[str, list[int]] = defaultdict(list)
        for name, index in self.exact.items():
            self.folded[fold(name)].append(index)

    def get(self, name: str) -> int | None:
        if tidy(name) in self.exact:
            return self.exact[tidy(name)]
        alike = self.folded.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def find(self, name: str, key: str) -> int:
        """The index of the column that the config names under `key`."""
        if (index := self.get(name)) is not None:
            return index
        remedy = suggest(name, self.exact)
        if "1" in self.exact and not name.isdigit():
            remedy = "Without a header, columns are named 1, 2, ...; see `data.header`."
        elif name.isdigit():
            remedy += " If the first row is data, set `data.header: false`."
        raise HeldoutError(f"The table has no column {name!r} (`{key}`).", remedy)
