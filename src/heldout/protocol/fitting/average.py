"""Several models as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from heldout.learners.adjustment import Adjustment, most_probable
from heldout.learners.outputs import OutputFormat
from heldout.stats.arrays import Array
from heldout.stats.predictions import Predictions


def averaged_part(predictions: Predictions) -> Array:
    return predictions.predicted if predictions.scores is None else predictions.scores


def weighted_average(
    parts: Sequence[Predictions], weights: Sequence[float], outputs: OutputFormat
) -> Predictions:
    """Of numbers, or of probabilities."""
    total: Any = sum(w * averaged_part(part) for w, part in zip(weights, parts, strict=True))
    if not outputs.classes:
        return Predictions(total)
    return most_probable(total.clip(0, 1), outputs.columns == 1 and not outputs.positive_only)


@dataclass(frozen=True)
class WeightedAverage:
    """Fitted pipelines, each with the adjustment that gives its probabilities, and its weight."""

    outputs: OutputFormat
    pipelines: tuple[Any, ...]
    adjustments: tuple[Adjustment, ...]
    weights: tuple[float, ...]

    @property
    def method(self) -> str:
        return "predict_proba" if self.outputs.classes else "predict"

    @property
    def estimators(self) -> tuple[Any, ...]:
        return tuple(estimator for pipeline in self.pipelines for estimator in pipeline.estimators)

    def transform(self, frame: Any) -> list[Any]:
        return [x for p in self.pipelines for x in [p.transform(frame)] * len(p.estimators)]

    def predict(self, frame: Any) -> Predictions:
        pairs = zip(self.pipelines, self.adjustments, strict=True)
        parts = [adjustment.apply(pipeline.predict(frame.copy())) for pipeline, adjustment in pairs]
        return weighted_average(parts, self.weights, self.outputs)
