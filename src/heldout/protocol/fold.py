from collections.abc import Sequence

from heldout.data.table import Table
from heldout.protocol.fitting.algorithm import Algorithm, Setting
from heldout.protocol.fitting.fold import Attempt as FitResult
from heldout.protocol.fitting.fold import Fold


def fit_and_predict(
    algorithm: Algorithm, settings: Sequence[Setting], train: Table, validation: Table, needs: str
) -> list[FitResult]:
    fold = Fold(algorithm, train, validation)
    return [fold.decide([setting], needs)[0] for setting in settings]
