from argparse import Namespace

from heldout.engine.console_summary import aligned, score
from heldout.study.history import Experiment, experiments
from heldout.study.index import study_paths
from heldout.study.ledger import ledger_folders, read_looks


def main(arguments: Namespace) -> None:
    past, looks = experiments(study_paths()), read_looks(ledger_folders())
    print(f"Experiments: {len(past)}")
    if past:
        heading = ["commit", "date", "name", "chosen", "test score", "changed from the line above"]
        print(aligned([heading, *map(_row, past)]))
    print(f"\nLooks at test rows: {len(looks)}")
    if looks:
        rows = [
            [
                look.date[:16].replace("T", " "),
                look.commit[:7],
                str(look.seed),
                str(look.test_rows),
                look.chosen,
                ", ".join(look.settings),
            ]
            for look in looks
        ]
        print(aligned([["date (UTC)", "commit", "seed", "rows", "chosen", "scored"], *rows]))


def _row(experiment: Experiment) -> list[str]:
    summary = experiment.summary
    return [
        experiment.commit,
        experiment.date,
        experiment.name[:40],
        summary["chosen"],
        f"{summary['metric']} {score(summary['headline'])}",
        "; ".join(experiment.changes),
    ]
