# TEMPORARY: use heldout.protocol.fold.fit_and_predict.
from heldout.protocol import fold


class Fold(fold.Fold):
    decide = fold.Fold.predict
