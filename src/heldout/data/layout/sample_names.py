"""The names of samples, which programs respell on their way into a matrix."""

import re

from heldout.data.names import fold

# The headings that these names are given where the file has none for them.
SAMPLE, ROW_NAME = "sample", "row name"
_PUNCTUATION = re.compile(r"[\W_]")
_PREFIX_OF_R = re.compile(r"^x(?=\d)")


def loosely(identifier: str) -> str:
    """Equal for `12-a` and `X12.A`, which is what R makes of it in a header."""
    return _PREFIX_OF_R.sub("", _PUNCTUATION.sub(".", fold(identifier)))
