from argparse import Namespace

from heldout.cli.run import reach
from heldout.engine.console_summary import sentences


def main(arguments: Namespace) -> None:
    if jobs := reach("simulate", arguments.snakemake):
        results = jobs[0].paths.results.absolute()
        print(sentences(jobs, "combine", "simulation"))
        print(f"\nTable:  {results / 'tables' / 'power.csv'}")
        print(f"Report: {results / 'report.html'}")
