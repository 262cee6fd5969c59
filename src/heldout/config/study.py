"""The whole config."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from heldout.config.algorithms import AlgorithmConfig, DecisionConfig
from heldout.config.analyses import Analyses, AnalysesConfig, SimulationConfig
from heldout.config.data import DataConfig
from heldout.config.inference import InferenceConfig
from heldout.config.protocol import PartitionConfig, SelectionConfig
from heldout.config.section import Name, Section, as_mapping


class Config(Section):
    """`config/config.yaml`. Only `data` is required."""

    seed: int = Field(1, description="Every random draw derives from it.")
    data: DataConfig
    partition: PartitionConfig = Field(default_factory=PartitionConfig)
    selection: SelectionConfig = Field(default_factory=SelectionConfig)
    algorithms: Annotated[dict[Name, AlgorithmConfig], BeforeValidator(as_mapping)] = Field(
        {},
        description="Presets, or options by name. Left out: a set to suit the task and size.",
    )
    decision: DecisionConfig = Field(default_factory=DecisionConfig)
    inference: InferenceConfig = Field(default_factory=InferenceConfig)
    analyses: Analyses = Field(default_factory=AnalysesConfig)
    simulation: SimulationConfig = Field(default_factory=SimulationConfig)

    @property
    def extra_columns(self) -> list[str]:
        """Columns that are needed beside the features: score competitors and subgroups."""
        scores = [a.column for a in self.algorithms.values() if a.column]
        subgroups = self.analyses.subgroups.by if self.analyses.subgroups else []
        return sorted({*scores, *subgroups})
