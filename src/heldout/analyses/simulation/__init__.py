"""Could this study find the effect?"""

from heldout.analyses import deferred, in_folder
from heldout.config import Config
from heldout.config.analyses import AnalysisOptions

SMALL_ROWS = 500


class SimulationOptions(AnalysisOptions):
    """Simulates on every run. Its settings are those of the `simulation` section."""


def _searches_of_a_replicate(_: object, config: Config) -> float:
    simulation = config.simulation
    outer = 3 * config.selection.fold_count if config.selection.method == "nested" else 1
    size = max(sum(simulation.sizes) / len(simulation.sizes) / SMALL_ROWS, 1)
    return size * outer * (2 + simulation.no_effect) * max(len(simulation.protocols), 1)


ANALYSIS = in_folder(
    __name__,
    options=SimulationOptions,
    tasks=lambda _, config: len(config.simulation.sizes) * config.simulation.replicates,
    searches=_searches_of_a_replicate,
    validate=deferred(f"{__name__}.compute:validate"),
    summarise=deferred(f"{__name__}.power:summarise"),
    tables=["power", "size_needed", "protocols", "simulation_choices", "simulation_failures"],
    figures=["simulation-*"],
)
