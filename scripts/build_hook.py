"""Ship the rules and the study's skeleton inside the wheel.

A static `force-include` would also leave a stale copy in editable installs.
"""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SHIPPED = ("workflow", "profiles", "Snakefile", "dvc.yaml")


class ShipWorkflow(BuildHookInterface):
    def initialize(self, version, build_data):
        if version != "editable":
            build_data["force_include"].update({p: f"heldout/shipped/{p}" for p in SHIPPED})
