"""Does the model serve every site or sex alike?"""

from pydantic import Field

from heldout.analyses import deferred, in_folder
from heldout.config.analyses import AnalysisOptions
from heldout.config.section import Names


class SubgroupsOptions(AnalysisOptions):
    """Test scores by the values of a column."""

    by: Names = Field(min_length=1, description="The columns that define subgroups.")

    @property
    def columns(self) -> list[str]:
        return self.by


ANALYSIS = in_folder(
    __name__,
    options=SubgroupsOptions,
    needs="evaluation",
    validate=deferred(f"{__name__}.compute:validate"),
    tables=["subgroups"],
    figures=["subgroups-*"],
)
