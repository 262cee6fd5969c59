"""Write the figures' fonts, a Latin subset of DejaVu Sans:  python scripts/figure_fonts.py

To embed a font in a PDF, matplotlib cuts it down to the letters used. With the whole of DejaVu
Sans that takes twice as long as drawing the figure. Other letters still come from the whole font.
"""

import shutil
from pathlib import Path

import matplotlib
from fontTools import subset

SOURCE = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
FOLDER = Path(__file__).parent.parent / "src" / "heldout" / "display" / "fonts"
LETTERS = "".join(map(chr, range(32, 127))) + "–−…’“”×±≤≥∞⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁"

FOLDER.mkdir(exist_ok=True)
shutil.copyfile(SOURCE / "LICENSE_DEJAVU", FOLDER / "LICENSE")
for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
    options = subset.Options(hinting=False, legacy_kern=True, notdef_outline=True)
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "MATH", "FFTM"]
    font = subset.load_font(SOURCE / name, options)
    cutter = subset.Subsetter(options)
    cutter.populate(text=LETTERS)
    cutter.subset(font)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):  # The licence asks that a changed font be renamed.
            record.string = record.toUnicode().replace("DejaVu", "Heldout")
        elif record.toUnicode() == "Book":  # Matplotlib would take it for a lighter weight.
            record.string = "Regular"
    font.save(FOLDER / name.replace("DejaVu", "Heldout"))
