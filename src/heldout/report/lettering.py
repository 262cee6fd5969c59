"""Text in figures: its font, its width, and how to make it fit."""

from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from heldout.report.tables import one_line

SIZE = 8.0

# For scripts that matplotlib's own font lacks. An SVG's text is drawn by whatever shows it, but a
# PDF holds its glyphs, so it needs one of these to be installed.
_WIDER_FONTS = ("Noto Sans", "Source Han Sans", "Arial Unicode", "Microsoft YaHei", "Hiragino Sans")


@cache
def font(text: str, size: float = SIZE, bold: bool = False) -> FontProperties:
    families = ["sans-serif"]
    if not set(text) <= _glyphs():
        families += sorted(n for n in fontManager.get_font_names() if n.startswith(_WIDER_FONTS))
    return FontProperties(family=families, size=size, weight="bold" if bold else "normal")


def width(text: str, size: float = SIZE) -> float:
    """In points, without kerning, which only ever narrows a label a little."""
    return size * sum(map(_advance, text))


def shorten(given: object, room: float, size: float = SIZE) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    text = one_line(given)
    if width(text, size) <= room:
        return text
    for kept in range(min(len(text) - 1, int(room)), 0, -1):
        cut = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
        if width(cut, size) <= room:
            return cut
    return "…"


@cache
def _glyphs() -> set[str]:
    return set(map(chr, get_font(findfont("DejaVu Sans")).get_charmap()))


@cache
def _advance(letter: str) -> float:
    if letter not in _glyphs():
        return 1.2
    # Between two bars, so that the letter's side bearings count.
    spans = [
        text_to_path.get_text_width_height_descent(text, font("", 1.0), ismath=False)[0]
        for text in (f"|{letter}|", "||")
    ]
    return float(spans[0] - spans[1])
