"""Users' text in a figure: on one line, in a font that has it, and no wider than its room."""

from bisect import bisect
from functools import cache
from pathlib import Path

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text
from matplotlib.textpath import TextToPath

from heldout.display.words import one_line

SIZE = 8.0
# A Latin subset of DejaVu Sans, which is quick to embed in a PDF, and then the whole font.
FAMILIES = ["Heldout Sans", "sans-serif"]
for file in sorted(Path(__file__).with_name("fonts").glob("*.ttf")):
    fontManager.addfont(file)

# For scripts that matplotlib's own font lacks. An SVG's text is drawn by whatever shows it, but a
# PDF holds its glyphs, so it needs one of these to be installed.
WIDER_FONTS = ("Noto Sans", "Source Han Sans", "Arial Unicode", "Microsoft YaHei", "Hiragino Sans")


def width(text: str) -> float:
    """In points, without kerning, which only ever narrows a label a little."""
    return sum(map(_advance, text))


def shorten(given: object, room: float) -> str:
    """Cut in the middle, since long names often differ only at one end."""
    text = one_line(given)
    if width(text) <= room:
        return text

    def cut(kept: int) -> str:
        return f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"

    return cut(bisect(range(1, len(text)), room, key=lambda kept: width(cut(kept))))


def typeset(label: Text, room: float) -> None:
    text = shorten(label.get_text(), room)
    label.set_text(text)
    if not all(get_font(findfont("DejaVu Sans")).get_char_index(ord(c)) for c in text if c > "~"):
        wider = sorted(n for n in fontManager.get_font_names() if n.startswith(WIDER_FONTS))
        label.set_fontfamily([*FAMILIES, *wider])


@cache
def _advance(letter: str) -> float:
    """Between two bars, so that the letter's side bearings count."""
    font = FontProperties(family=["DejaVu Sans"], size=SIZE)
    measure = TextToPath().get_text_width_height_descent
    return float(measure(f"|{letter}|", font, False)[0] - measure("||", font, False)[0])
