"""Which rows of a new table the original study already had."""

from dataclasses import dataclass

import numpy as np
from scipy import special
from sklearn.neighbors import NearestNeighbors

from heldout.data.repeats import likeness
from heldout.data.table import Table
from heldout.errors import HeldoutError
from heldout.protocol.partition import Assignment
from heldout.stats.arrays import Array

# Where this share of the original's rows have a twin, a new row that matches one proves nothing.
COMMON_TWINS = 0.05
IMPLAUSIBLE = 1e-6
FEWEST_TO_JUDGE, ROWS_TO_JUDGE, NEAR = 10, 200, 0.1


@dataclass(frozen=True)
class Overlap:
    """Masks over the new rows: copies of an original row, and other rows of an original group."""

    rows: Array
    groups: Array

    @property
    def either(self) -> Array:
        return np.asarray(self.rows | self.groups)


def check_independent(new: Table, assignment: Assignment, known: Table | None = None) -> Overlap:
    """Refuse a table of which the study had more than half.

    Given the non-test rows `known`, this also sees copies that were rounded or relabelled.
    """
    grouped, by_chance = new.units.kind == "group", new.schema.repeats_by_chance
    rows = _copies(new.key, assignment.key) if by_chance else np.isin(new.key, assignment.key)
    if known is not None:
        rows |= _copies(likeness(new.x, new.units.time), likeness(known.x, known.units.time))
    groups = np.isin(new.units.ids, assignment.unit) & ~rows & grouped
    overlap = Overlap(rows, groups)
    if overlap.either.sum() > len(new) / 2:
        kinds = {"repeat its rows": rows.sum(), "belong to its groups": groups.sum()}
        counts = " and ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        raise HeldoutError(
            f"The new data are not independent of the study: of {len(new):,} rows, {counts}.",
            "Give only rows that the study never had"
            + ("; if new groups reuse old names, rename them." if groups.any() else "."),
        )
    if known is not None and _nearly_copied(new.x[~overlap.either], known.x):
        raise HeldoutError(
            "The new data are not independent of the study: most rows equal one of its own but "
            "for rounding.",
            "Give only rows that the study never had.",
        )
    return overlap


def _nearly_copied(new: Array, old: Array) -> bool:
    """Whether new rows lie far closer to the old ones than those do to each other."""
    if len(new) < FEWEST_TO_JUDGE:
        return False
    values = np.ma.masked_invalid(old)
    centre, spread = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
    new, old = (np.nan_to_num((x - centre) / np.where(spread > 0, spread, 1)) for x in (new, old))
    search = NearestNeighbors(algorithm="brute").fit(old)
    to_old = search.kneighbors(new[:: len(new) // ROWS_TO_JUDGE + 1], 1)[0][:, 0]
    # An old row's nearest is itself.
    among_old = search.kneighbors(old[:: len(old) // ROWS_TO_JUDGE + 1], 2)[0][:, 1]
    # Where a tenth of the old rows have twins, closeness shows nothing.
    close = np.quantile(among_old, 0.1)
    return bool(close > 1e-4 and np.median(to_old) < NEAR * close)


def _copies(new: Array, old: Array) -> Array:
    """Which hashes in `new` are copies of `old` ones, and not matches by chance.

    A fresh row matches about as often as an old row has a twin (Good and Turing's estimate).
    """
    matches = np.isin(new, old)
    counts = np.unique(old, return_counts=True)[1]
    twins = counts[counts > 1].sum() / len(old)
    if twins < COMMON_TWINS or np.array_equal(np.sort(new), np.sort(old)):
        return matches
    # The estimate has its own error, which Laplace's rule and a strict threshold allow for.
    usual = (twins * len(old) + 1) / (len(old) + 2)
    spread = np.sqrt(2 * usual * (1 - usual) * (1 / len(new) + 1 / len(old)))
    return np.asarray(matches & (special.ndtr((usual - matches.mean()) / spread) < IMPLAUSIBLE))
