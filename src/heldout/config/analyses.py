"""What is asked beyond the one comparison."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WrapSerializer

from heldout.config.algorithms import AlgorithmConfig
from heldout.config.section import Name, Names, Section, as_mapping

_ascending = AfterValidator(lambda values: sorted(set(values)))


class ImportanceConfig(Section):
    """What the chosen model loses when one column is shuffled."""

    repeats: int = Field(10, ge=1, le=1000, description="Shuffles of each column.")
    limit: int = Field(
        200,
        ge=1,
        description="The most columns to try. A wider table gives those most associated with "
        "the target in its training rows.",
    )


class LearningCurveConfig(Section):
    """Scores against training size, and losses against epochs or capacity."""

    shares: Annotated[list[Annotated[float, Field(gt=0, le=1)]], _ascending] = Field(
        [0.1, 0.2, 0.35, 0.5, 0.75, 1.0],
        min_length=1,
        max_length=50,
        description="Shares of the training rows to fit on.",
    )
    repeats: int = Field(5, ge=1, le=1000, description="Draws of each share, taking folds in turn.")


class PermutationConfig(Section):
    """The whole search, rerun on shuffled labels."""

    repeats: int = Field(
        199, ge=1, le=100_000, description="Shuffles. The least p-value is 1 / (repeats + 1)."
    )


class ScreenConfig(Section):
    """One test per feature, at the level that `inference.level` sets."""


class SensitivityConfig(Section):
    """The whole search, rerun on other training samples, splits and seeds."""

    repeats: int = Field(20, ge=2, le=10_000, description="Reruns for each source of variation.")


class SubgroupsConfig(Section):
    """Test scores by the values of a column."""

    by: Names = Field(min_length=1, description="The columns that define subgroups.")


class SimulateConfig(Section):
    """Simulates on every run. Its settings are those of the `simulation` section."""


class AnalysesConfig(Section):
    """The analyses to run: a list of names, or a mapping from each name to its options."""

    importance: ImportanceConfig | None = Field(None, description="Permutation importance.")
    learning_curve: LearningCurveConfig | None = Field(None, description="Learning curves.")
    permutation: PermutationConfig | None = Field(None, description="A test on shuffled labels.")
    screen: ScreenConfig | None = Field(None, description="One test per feature.")
    sensitivity: SensitivityConfig | None = Field(None, description="How steady the choice is.")
    subgroups: SubgroupsConfig | None = Field(None, description="Test scores by subgroup.")
    simulation: SimulateConfig | None = Field(None, description="Simulate on every run.")


def _asked_for(analyses: AnalysesConfig, dump: Any) -> Any:
    return {name: options for name, options in dump(analyses).items() if options is not None}


# A dump leaves out what was not asked for, since a bare name would ask for it when read back.
Analyses = Annotated[AnalysesConfig, BeforeValidator(as_mapping), WrapSerializer(_asked_for)]


class ProtocolConfig(Section):
    """A protocol to try: the study's own, with these changes."""

    partition: dict[str, Any] = Field({}, description="Keys of `partition` to change.")
    selection: dict[str, Any] = Field({}, description="Keys of `selection` to change.")
    algorithms: dict[Name, AlgorithmConfig] = Field({}, description="Replaces `algorithms`.")


class SimulationConfig(Section):
    """What `heldout simulate` runs."""

    sizes: Annotated[list[Annotated[int, Field(ge=5, le=1_000_000)]], _ascending] = Field(
        [100, 400], min_length=1, max_length=50, description="Rows in each simulated study."
    )
    replicates: int = Field(200, ge=2, le=100_000, description="Simulated studies at each size.")
    generator: str | None = Field(
        None,
        description="Left out: `data.generator` or, for real data, `fitted` (to non-test rows).",
    )
    params: dict[str, Any] = Field(
        {}, description="The generator's parameters; `effect` runs from 0 (none) to 1 (all of it)."
    )
    no_effect: bool = Field(
        True, description="Also run each study with the effect off, to count false findings."
    )
    protocols: dict[Name, ProtocolConfig] = Field(
        {}, description="Protocols to compare on the same samples. Left out: the study's own."
    )
    goal: Literal["power", "true_score"] = Field(
        "power", description="What makes one protocol the best."
    )
