"""The whole config."""

import re
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from heldout.config.algorithms import AlgorithmConfig, DecisionConfig
from heldout.config.analyses import Analyses, SimulationConfig
from heldout.config.data import DataConfig
from heldout.config.inference import InferenceConfig
from heldout.config.protocol import PartitionConfig, SelectionConfig
from heldout.config.section import Name, Names, Section, as_mapping

# What a study without a name keeps in results/ and work/.
RESERVED_NAMES = (
    "store tables figures plots replications specs logs unfinished collect partition check sweep "
    "ensemble refit select evaluate export bootstrap analyse combine conclude replicate report"
)


class Config(Section):
    """`config/config.yaml`. Only `data` is required. Other top-level keys are your own."""

    name: Name | None = Field(
        None, description="Results go to `results/NAME/`, so that several studies share a workflow."
    )
    seed: int = Field(1, description="Every random draw derives from it.")
    data: DataConfig
    partition: PartitionConfig = Field(default_factory=PartitionConfig)
    selection: SelectionConfig = Field(default_factory=SelectionConfig)
    algorithms: Annotated[dict[Name, AlgorithmConfig], BeforeValidator(as_mapping)] = Field(
        {},
        description="Presets, or options by name. Left out: a set to suit the task and size.",
    )
    effort: Literal["quick", "standard", "thorough"] = Field(
        "standard",
        description="How much work the defaults do: the presets' grids, the default set and the "
        "folds. It counts no seconds, so every machine gives the same result.",
    )
    final_model: Literal["all_rows", "evaluated"] = Field(
        "all_rows",
        description="What `predict` and `model.joblib` use: the chosen model fitted again on "
        "every row after the evaluation, or the very one that was scored.",
    )
    decision: DecisionConfig = Field(default_factory=DecisionConfig)
    inference: InferenceConfig = Field(default_factory=InferenceConfig)
    analyses: Analyses = Field(
        {}, description="Names or import paths, each with or without its options."
    )
    simulation: SimulationConfig = Field(default_factory=SimulationConfig)
    accept: Names = Field(
        [],
        description="Codes of checks that would stop the run, which you have considered. "
        "The report says so.",
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_the_users_own_keys(cls, given: Any) -> Any:
        """A key that looks like one of ours, misspelt or misplaced, is a mistake all the same."""
        if not isinstance(given, dict):
            return given
        sections: dict[str, type[Section]] = {
            "data": DataConfig,
            "partition": PartitionConfig,
            "selection": SelectionConfig,
        }
        for section, kind in sections.items():
            if misplaced := sorted(given.keys() & kind.model_fields.keys() - {"params", "path"}):
                raise ValueError(
                    f"`{misplaced[0]}` is at the top level.\nIndent it under `{section}:`, or "
                    "rename it if it is for your own rules."
                )
        return {
            key: value
            for key, value in given.items()
            if get_close_matches(str(key).lower(), cls.model_fields, cutoff=0.75)
        }

    @field_validator("name")
    @classmethod
    def _usable_as_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w-]*", name) or name.lower() in RESERVED_NAMES.split():
            raise ValueError(
                f"{name!r} cannot name the study's folders.\nUse letters, digits, - and _, and "
                "not the name of a rule or of a folder in results/."
            )
        return name

    @property
    def refits_finally(self) -> bool:
        """When nested, the study's models are fitted on every row already."""
        return self.final_model == "all_rows" and self.selection.method != "nested"

    @property
    def extra_columns(self) -> list[str]:
        """Columns that are needed beside the features: score competitors and subgroups."""
        scores = [a.column for a in self.algorithms.values() if a.column]
        analysed = [name for options in self.analyses.values() for name in options.columns]
        return sorted({*scores, *analysed})
