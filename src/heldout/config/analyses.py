"""What is asked beyond the one comparison: the analyses, and the simulation's settings."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    SerializeAsAny,
    TypeAdapter,
)
from typing_extensions import TypedDict

from heldout.config.algorithms import AlgorithmConfig
from heldout.config.section import Name, Section, as_mapping
from heldout.registry import Registry

if TYPE_CHECKING:
    from heldout.analyses import Analysis

ascending = AfterValidator(lambda values: sorted(set(values)))


class _AnalysisRegistry(Registry["Analysis"]):
    def __getitem__(self, name: str) -> "Analysis":
        return replace(super().__getitem__(name), name=name)


ANALYSES = _AnalysisRegistry(
    "analysis",
    {
        "importance": "heldout.analyses.importance:ANALYSIS",
        "learning_curve": "heldout.analyses.learning_curve:ANALYSIS",
        "permutation": "heldout.analyses.permutation:ANALYSIS",
        "screen": "heldout.analyses.screen:ANALYSIS",
        "sensitivity": "heldout.analyses.sensitivity:ANALYSIS",
        "subgroups": "heldout.analyses.subgroups:ANALYSIS",
        "simulation": "heldout.analyses.simulation:ANALYSIS",
    },
    instance_of="heldout.analyses:Analysis",
)


class AnalysisOptions(Section):
    """This analysis has no options."""

    @property
    def columns(self) -> list[str]:
        """The columns that the analysis reads from `Table.extra`, features or not."""
        return []


def _with_own_options(given: Any) -> dict[str, AnalysisOptions]:
    """Each analysis is imported here, since only it knows its options."""
    options = as_mapping(given)
    kinds = {name: ANALYSES[ANALYSES.validate(str(name))].options for name in options}
    return TypeAdapter(TypedDict("Analyses", kinds)).validate_python(options)  # type: ignore


def _json_schema(_: Any, handler: Any) -> dict[str, Any]:
    blank = {"type": ["null", "boolean"]}
    known = {
        name: {"anyOf": [ANALYSES[name].options.model_json_schema(), blank]} for name in ANALYSES
    }
    entry = [{"type": "string"}, {"type": "object", "properties": known}]
    return {"anyOf": [*entry, {"type": "array", "items": {"anyOf": entry}}]}


Analyses = Annotated[
    dict[str, SerializeAsAny[AnalysisOptions]],
    BeforeValidator(_with_own_options),
    GetPydanticSchema(get_pydantic_json_schema=_json_schema),
]


class ProtocolConfig(Section):
    """A protocol to try: the study's own, with these changes."""

    partition: dict[str, Any] = Field({}, description="Keys of `partition` to change.")
    selection: dict[str, Any] = Field({}, description="Keys of `selection` to change.")
    algorithms: dict[Name, AlgorithmConfig] = Field({}, description="Replaces `algorithms`.")


class SimulationConfig(Section):
    """What `heldout simulate` runs."""

    sizes: Annotated[list[Annotated[int, Field(ge=5, le=1_000_000)]], ascending] = Field(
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
