from argparse import Namespace

from heldout.cli.run import reach
from heldout.engine.glance import sentences
from heldout.study.layout import RESULTS


def main(arguments: Namespace) -> None:
    if jobs := reach("simulate", arguments.snakemake):
        print(sentences(jobs, "combine", "simulation"))
        print(f"\nTable:  {(RESULTS / 'tables' / 'power.csv').absolute()}")
        print(f"Report: {(RESULTS / 'report.html').absolute()}")
