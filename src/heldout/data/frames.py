"""A table's features as the DataFrame that transformers and estimators are given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heldout.config.registries import COLUMN_KINDS
from heldout.data.table import Feature
from heldout.stats.arrays import Array

UNSEEN = "(unseen)"


def feature_frame(x: Array, features: Sequence[Feature]) -> pd.DataFrame:
    """Numeric kinds as floats (dates in days since 1970), others as text; NaN where missing."""
    frame = pd.DataFrame(x, columns=[feature.name for feature in features])
    coded = {kind for kind in {f.kind for f in features} if not COLUMN_KINDS[kind].is_numeric}
    for index, feature in enumerate(features):
        if feature.kind in coded:
            labels = np.array([*feature.categories, UNSEEN, np.nan], dtype=object)
            codes = np.nan_to_num(x[:, index], nan=-1).astype(int)
            frame[feature.name] = pd.Series(labels[codes], dtype=object)
    return frame
