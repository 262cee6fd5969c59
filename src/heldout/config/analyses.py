"""What is asked beyond the one comparison."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from heldout.config.section import Names, Section


class SubgroupsConfig(Section):
    """Test scores by the values of a column."""

    by: Names = Field(description="The columns that define subgroups.")


class AnalysesConfig(Section):
    """The analyses to run: a list of names, or a mapping from each name to its options."""

    subgroups: SubgroupsConfig | None = Field(None, description="Test scores by subgroup.")


def _as_mapping(given: Any) -> Any:
    if isinstance(given, list):
        items = [{item: {}} if isinstance(item, str) else item for item in given]
        return {name: options or {} for item in items for name, options in item.items()}
    return given


Analyses = Annotated[AnalysesConfig, BeforeValidator(_as_mapping)]


class SimulationConfig(Section):
    """What `heldout simulate` runs."""

    sizes: list[int] = Field([100, 400], description="Rows in each simulated study.")
    replicates: int = Field(200, ge=2, description="Simulated studies at each size.")
