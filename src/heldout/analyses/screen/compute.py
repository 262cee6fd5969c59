"""One test per feature, on the non-test rows, with and without correction."""

from collections.abc import Iterator

import numpy as np

from heldout.analyses.association import associate, target_columns
from heldout.analyses.findings import Context, Findings, Record
from heldout.config import Config
from heldout.data.generators.populations import Images
from heldout.display.words import sigfig
from heldout.stats.corrections import adjust


def compute(context: Context, tasks: range) -> Iterator[Record]:
    table = context.development.table
    found = associate(table.x, table.schema.features, target_columns(table), table.units)
    yield {"task": 0, "correlation": found.correlation.tolist(), "p": found.p.tolist()}


def summarise(context: Context, records: list[Record]) -> Findings:
    table, alpha = context.development.table, round(1 - context.config.inference.level, 10)
    p, correlation = np.array(records[0]["p"]), records[0]["correlation"]
    versions = {"p": p, "p_bonferroni": adjust(p, "bonferroni"), "p_bh": adjust(p, "bh")}
    rows = [
        {"feature": table.schema.features[index].name, "correlation": correlation[index]}
        | {name: float(values[index]) for name, values in versions.items()}
        for index in np.argsort(p, kind="stable")
    ]
    plain, bonferroni, bh = (int((values <= alpha).sum()) for values in versions.values())
    counts = {"uncorrected": plain, "bonferroni": bonferroni, "bh": bh}
    sentences = (
        f"Of {len(p):,} features tested one at a time on {len(table):,} non-test rows, {plain:,} "
        f"pass p ≤ {alpha:g} uncorrected, where chance alone would give up to about "
        f"{sigfig(alpha * len(p), 2)}.",
        f"After correction, {bonferroni:,} pass Bonferroni's test and {bh:,} pass "
        "Benjamini and Hochberg's. No model was given this list.",
    )
    tables = {
        "screen": rows,
        "screen_counts": [{"correction": k, "significant": v} for k, v in counts.items()],
    }
    facts = {"features": len(p), "alpha": alpha, "image_side": _image_side(context.config)}
    return Findings("screen", tables, facts | counts, sentences)


def _image_side(config: Config) -> int | None:
    """Simulated images can be shown as images."""
    data = config.data
    return Images.model_validate(data.params).side if data.generator == "images" else None
