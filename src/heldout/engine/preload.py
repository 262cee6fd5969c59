"""Imported by the fork server alone. Whatever it loads, every job finds loaded."""

import gc
import signal
from importlib import import_module
from pkgutil import walk_packages

signal.signal(signal.SIGINT, signal.SIG_DFL)
gc.disable()
import_module("heldout.study.fingerprints").code_fingerprint()  # of the code as it is loaded
for name in ("chardet", "clevercsv", "pandas", "sklearn.ensemble", "heldout.engine.planning"):
    import_module(name)
for layer in ("protocol", "stats", "stages"):
    package = import_module(f"heldout.{layer}")
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
import_module("heldout.stages.exchange").prepare_readers()
import_module("heldout.report.figures").preload()
import_module("heldout.report.page").template()
gc.freeze()
