"""The words that SPSS, Stata and SAS attach to codes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from heldout.config.data import DataConfig
from heldout.data.names import fold, listing
from heldout.data.raw import RawTable, from_frame, spell

if TYPE_CHECKING:
    import pandas as pd


def labelled(
    frame: "pd.DataFrame", labels: Mapping[str, Mapping[Any, str]], config: DataConfig
) -> RawTable:
    """A column with a label for every value becomes categories; `data.types` overrides this.

    Others stay numbers, as a scale with words at its ends does.
    """
    types, partly = {fold(name): kind for name, kind in config.types.items()}, []
    for name, words in labels.items():
        codes = [code for code in frame[name].dropna().unique() if code != ""]
        known = [code for code in codes if words.get(code)]
        declared = types.get(fold(name))
        if known and (declared == "category" if declared else len(known) == len(codes)):
            spelled = {code: words.get(code) or spell(code) for code in codes}
            frame[name] = frame[name].map(spelled).astype("category")
        elif known and not declared:
            examples = listing([f"{spell(code)} is {words[code]!r}" for code in sorted(known)], 3)
            partly.append(f"{name!r} ({examples})")
    note = (
        f"Only some values have labels in {listing(partly, 3)}, so all were read as they are. "
        "List any that mean no value under `data.missing`."
    )
    return replace(from_frame(frame), notes=(note,) if partly else ())
