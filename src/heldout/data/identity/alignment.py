"""Put a sketch's columns and an edited table's on one scale: ranks among the rows that they share.

Logarithms, scaling and rounding keep the order of a column's values, and a relabelling is learnt
from pairs of rows that are already matched. The same row is then at distance zero.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from heldout.data.hashing import mix
from heldout.data.identity.sketch import FEW_LEVELS, MISSING_RANK, FileView, Sketch, entropy
from heldout.stats.arrays import Array

# A column's misfit is the mean gap of matched rows over that of rows paired at random.
EXACT, USELESS = 0.05, 0.7
FEWEST_PAIRS = 3
_JUDGED_PAIRS = 2_000
_FIRST_SCALE = 0.05


@dataclass(frozen=True)
class Pairs:
    """Indices of rows of the sketch, and of the table."""

    old: Array
    new: Array

    def __len__(self) -> int:
        return len(self.old)

    def take(self, which: Array | slice) -> "Pairs":
        return Pairs(self.old[which], self.new[which])


@dataclass(frozen=True)
class RankRanges:
    """For each row, the middle and half the width of the ranks that its value ties with."""

    middle: Array
    half: Array

    @classmethod
    def among(cls, values: Array, reference: Array) -> "RankRanges":
        levels, level = np.unique(values, return_inverse=True)
        known = np.sort(reference[~np.isnan(reference)])
        low, high = np.searchsorted(known, levels), np.searchsorted(known, levels, side="right")
        middle = np.where(np.isnan(levels), np.nan, (low + high) / (2 * max(len(known), 1)))
        half = (high - low) / (2 * max(len(known), 1))
        return cls(middle.astype(np.float32)[level], half.astype(np.float32)[level])


@dataclass(frozen=True)
class AlignedColumn:
    """`scale` is the gap to expect between a row and its own earlier self."""

    old: RankRanges
    new: RankRanges
    scale: float

    def gaps(self, old: Array, new: Array) -> Array:
        """How far one range of ranks is from lying within the other."""
        a, b = self.old.middle[old], self.new.middle[new]
        gaps = np.maximum(np.abs(a - b) - np.abs(self.old.half[old] - self.new.half[new]), 0)
        # A cell that was filled in or emptied says little either way.
        unknown = 3 * self.scale * (np.isnan(a) != np.isnan(b))
        return np.asarray(np.where(np.isnan(gaps), unknown, gaps))


Alignment = list[AlignedColumn]


def distances(alignment: Alignment, old: Array, new: Array) -> Array:
    """The logarithm keeps one corrected cell from outweighing all the others."""
    return np.asarray(sum(np.log1p(column.gaps(old, new) / column.scale) for column in alignment))


def scrambled(alignment: Alignment) -> Alignment:
    """With each of the table's columns in an order of its own, so that no row is left whole."""
    order = shuffle(len(alignment[0].new.middle))
    orders = (np.roll(order, shift) for shift in range(len(alignment)))
    return [
        replace(column, new=RankRanges(column.new.middle[rows], column.new.half[rows]))
        for column, rows in zip(alignment, orders, strict=True)
    ]


def align_unpaired(old: Sketch, new: FileView, places: Array, old_rows: Array) -> Alignment:
    """A first guess: the table holds the sketch's `old_rows`, with its columns at `places`."""
    pairs = ((_values(old, j), new.column(place)) for j, place in enumerate(places) if place >= 0)
    return [
        AlignedColumn(RankRanges.among(a, a[old_rows]), RankRanges.among(b, b), _FIRST_SCALE)
        for a, b in pairs
    ]


def align(old: Sketch, new: FileView, pairs: Pairs) -> Alignment:
    """The columns that agree on these pairs, whatever they are called now."""
    if len(pairs) < FEWEST_PAIRS:
        return []
    judged = pairs.take(slice(None, None, 1 + len(pairs) // _JUDGED_PAIRS))
    found = [
        (*_best_recoding(_values(old, j)[judged.old], new.column(place, judged.new)), j, place)
        for j, places in enumerate(_candidates(old, new, judged))
        for place in places
    ]
    alignment, used_old, used_new = [], set(), set()
    # A few pairs agree by chance far more easily than many.
    limit, bits = USELESS * len(judged) / (len(judged) + 20), 0.0
    for misfit, recoding, j, place in sorted(found):
        if misfit > limit or j in used_old or place in used_new:
            continue
        used_old.add(j)
        used_new.add(place)
        a, b = _RECODINGS[recoding](_values(old, j), new.column(place), pairs)
        alignment.append(_on_one_scale(a, b, pairs))
        bits += min(entropy(a[judged.old]), entropy(b[judged.new]))
        if bits > 2 * np.log2(len(old)) + 8:
            # These tell the rows apart, so much noisier columns would only blur them.
            limit = min(limit, max(EXACT, 4 * misfit))
    return alignment


def align_order(old: Sketch, new: FileView, pairs: Pairs) -> Alignment:
    """The rows' place in the file as one more column, if their order was kept."""
    if len(pairs) < FEWEST_PAIRS or _misfit(pairs.old * 1.0, pairs.new * 1.0) > EXACT / 5:
        return []
    return [_on_one_scale(np.arange(len(old), dtype=float), np.arange(len(new)) * 1.0, pairs)]


def named_places(old: Sketch, new: FileView) -> Array:
    """Where each sketched column is now, by its name or else by its content; -1 if unknown."""
    by_name = {name: place for place, name in enumerate(new.names.tolist())}
    places = np.array([by_name.get(name, -1) for name in old.names.tolist()])
    for j in np.flatnonzero(places < 0):
        places[j] = next(iter(np.flatnonzero(new.contents == old.contents[j])), -1)
    return places


def _values(old: Sketch, column: int) -> Array:
    return np.where(old.ranks[column] == MISSING_RANK, np.nan, old.ranks[column])


def _candidates(old: Sketch, new: FileView, pairs: Pairs) -> Iterator[set[int]]:
    """For each sketched column, its namesake and the column that correlates best with it."""
    few = pairs.take(slice(None, None, 1 + len(pairs) // 200))
    now = np.array([new.column(place, few.new) for place in range(len(new.names))])
    correlations = np.abs(_unit_ranks(old.ranks[:, few.old]) @ _unit_ranks(now).T)
    surprise = np.log(len(now)) + 4  # in nats: the best of many columns correlates by chance
    for j, named in enumerate(named_places(old, new).tolist()):
        best = int(correlations[j].argmax())
        unusual = len(few) - np.unique(now[best], return_counts=True)[1].max()
        evidence = min(correlations[j, best] ** 2 * len(few) / 2, unusual)
        yield {named, best if evidence > surprise else -1} - {-1}


def _unit_ranks(rows: Array) -> Array:
    ranks = np.array(
        [np.searchsorted(np.sort(row), row) for row in np.nan_to_num(rows, nan=-1e300)]
    )
    centred = ranks - ranks.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9))


def _on_one_scale(a: Array, b: Array, pairs: Pairs) -> AlignedColumn:
    both = pairs.take(~np.isnan(a[pairs.old] + b[pairs.new]))
    ranges = RankRanges.among(a, a[both.old]), RankRanges.among(b, b[both.new])
    if not len(both):
        return AlignedColumn(*ranges, 1.0)
    gaps = AlignedColumn(*ranges, 0).gaps(both.old, both.new)
    return AlignedColumn(*ranges, float(2 * np.median(gaps) + 1 / len(both)))


def _misfit(a: Array, b: Array) -> float:
    present = ~np.isnan(a + b)
    rows = np.arange(present.sum())
    if len(rows) < FEWEST_PAIRS:
        return np.inf
    column = _on_one_scale(a[present], b[present], Pairs(rows, rows))
    by_chance = column.gaps(rows, shuffle(len(rows))).mean()
    return float(column.gaps(rows, rows).mean() / by_chance) if by_chance > 0.01 else np.inf


def shuffle(count: int) -> Array:
    """A shuffle that is the same every time."""
    return np.argsort(mix(np.arange(1, count + 1, dtype=np.uint64)))


def _best_recoding(a: Array, b: Array) -> tuple[float, int]:
    pairs = Pairs(np.arange(len(a)), np.arange(len(a)))
    levels = max(len(np.unique(a)), len(np.unique(b)))
    tried = _RECODINGS if levels <= min(FEW_LEVELS, len(a) / 4) else _RECODINGS[:2]
    return min((_misfit(*recode(a, b, pairs)), index) for index, recode in enumerate(tried))


def _relabelled(values: Array, seen: Array, labels: Array) -> Array:
    """Each value as the label that it was most often seen with; unknown if it was not seen."""
    present = ~np.isnan(seen + labels)
    couples, counts = np.unique([seen[present], labels[present]], axis=1, return_counts=True)
    usual = dict(couples[:, np.argsort(counts, kind="stable")].T.tolist())
    levels, level = np.unique(values, return_inverse=True)
    return np.asarray(np.array([usual.get(value, np.nan) for value in levels.tolist()])[level])


_RECODINGS: list[Callable[[Array, Array, Pairs], tuple[Array, Array]]] = [
    lambda a, b, pairs: (a, b),
    lambda a, b, pairs: (a, -b),
    lambda a, b, pairs: (a, _relabelled(b, b[pairs.new], a[pairs.old])),
    lambda a, b, pairs: (_relabelled(a, a[pairs.old], b[pairs.new]), b),
]
