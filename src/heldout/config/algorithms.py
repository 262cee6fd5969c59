"""The competitors, and how their scores become decisions."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, FiniteFloat, WithJsonSchema, model_validator

from heldout.config.section import Name, Section

Preprocess = Literal["standard", "robust", "impute", "none", "native", "raw"]
Calibration = Literal["none", "sigmoid", "isotonic"]
Rule = Literal["most_probable", "threshold", "cost"]


def _steps_as_mapping(given: Any) -> Any:
    if isinstance(given, str):
        given = [given]
    if isinstance(given, list) and all(isinstance(item, str | dict) for item in given):
        items: list[Any] = [{item: {}} if isinstance(item, str) else item for item in given]
        given = {name: params for item in items for name, params in item.items()}
    if isinstance(given, dict):
        return {name: params or {} for name, params in given.items()}
    return given


def _as_estimator(given: Any) -> Any:
    """In Python, the class or the object itself may be given."""
    if given is None or isinstance(given, str) or hasattr(given, "fit"):
        return given
    raise ValueError("not an estimator.\nName one as `module.Class` or `module.object`.")


Estimator = Annotated[Any, BeforeValidator(_as_estimator), WithJsonSchema({"type": "string"})]


class AlgorithmConfig(Section):
    """One competitor. Its name picks a preset unless `preset`, `estimator` or `column` is given."""

    preset: str | None = Field(
        None, description="A preset to use under another name, or your own as `module.object`."
    )
    estimator: Estimator | None = Field(
        None,
        description="A scikit-learn-compatible class, or an object such as a pipeline, as "
        "`module.name`. In Python, also the class or object itself.",
    )
    column: Name | None = Field(None, description="An existing score column to compete with.")
    params: dict[str, Any] = Field({}, description="Fixed parameters.")
    grid: dict[str, Any] | list[dict[str, Any]] | None = Field(
        None,
        description="By parameter, a list of values or a distribution such as "
        "`{loguniform: [0.01, 100]}`; or a list of such grids. It replaces a preset's grid.",
    )
    search: Literal["grid", "random", "halving", "race"] | None = Field(
        None,
        description="`grid` tries every setting, `random` draws `budget` of them, `halving` drops "
        "the worst on a share of the rows, and `race` those that the first folds show to be "
        "hopeless. Left out: `race` for a preset's own grid, `random` with a distribution or a "
        "`budget`, and otherwise `grid`.",
    )
    budget: int | None = Field(None, ge=1, description="How many settings to draw; 30 if left out.")
    preprocess: Preprocess | None = Field(
        None,
        description="`standard` imputes medians and scales, `impute` only imputes, and `none` "
        "leaves numbers as they are; all three turn categories into indicators, inside each fold. "
        "`robust` is `standard` that also marks gaps, compresses skewed columns, bounds outliers "
        "and adds the calendar of dates. `native` keeps gaps and categories, for boosters. "
        "`raw` changes no column. "
        "Left out: the preset's, or `standard`, but a pipeline gets only what it lacks.",
    )
    steps: Annotated[dict[str, dict[str, Any]], BeforeValidator(_steps_as_mapping)] = Field(
        {},
        description="For counts `prevalence`, `relative_abundance`, `log` or `clr`, then `select`, "
        "`pca` or `nmf`, in order, each with its parameters. "
        "Sweep them in `grid` as `pca.n_components`.",
    )

    @model_validator(mode="after")
    def _be_one_thing(self) -> Self:
        if sum(kind is not None for kind in (self.preset, self.estimator, self.column)) > 1:
            raise ValueError("`preset`, `estimator` and `column` exclude each other.\nKeep one.")
        if self.column is not None and (self.grid or self.steps):
            raise ValueError("a score column has nothing to sweep.\nRemove `grid` and `steps`.")
        if self.search == "grid" and self.budget is not None:
            raise ValueError("a grid search tries every setting.\nRemove `budget` or `search`.")
        return self


class DecisionConfig(Section):
    """How probabilities or scores become a predicted class."""

    policy: Rule | None = Field(
        None,
        description="`most_probable`, `threshold` (two classes or several labels), or `cost`: "
        "the lowest expected cost. Giving `threshold` or `costs` implies its policy. Left out: "
        "`most_probable`, but a preset with its own grid predicts the classes that suit "
        "the primary metric.",
    )
    threshold: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The probability from which a row is a case. Left out: tuned in inner folds.",
    )
    metric: str = Field("balanced_accuracy", description="What a tuned threshold makes best.")
    costs: dict[Name, dict[Name, FiniteFloat]] = Field(
        {},
        description="By true class, then predicted class. Left out: 1 if wrong and 0 if right. "
        "A gain is a negative cost.",
    )
    calibration: Calibration | None = Field(
        None,
        description="Map scores to probabilities, fitted in inner folds. Left out: `none`, but a "
        "preset with its own grid is recalibrated on its sweep's held-out predictions.",
    )
    folds: int = Field(5, ge=2, le=100, description="Inner folds for calibration and thresholds.")

    @model_validator(mode="before")
    @classmethod
    def _imply_the_policy(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("policy") is None:
            for key, policy in (("costs", "cost"), ("threshold", "threshold")):
                if given.get(key):
                    return given | {"policy": policy}
        return given

    @model_validator(mode="after")
    def _leave_nothing_unused(self) -> Self:
        if bool(self.costs) != (self.policy == "cost"):
            raise ValueError("`policy: cost` and `costs` go together.\nGive both or neither.")
        if self.threshold is not None and self.policy != "threshold":
            raise ValueError(f"policy {self.policy} uses no threshold.\nRemove one of the two.")
        return self
