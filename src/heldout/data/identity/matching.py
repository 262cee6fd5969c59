"""Which row of an earlier table each row of an edited one is.

The method is our own. Identifiers, equal rows, the order in the file or plain ranks give a first
guess. From the guess the columns are aligned, and from the aligned columns the rows are matched
again, until they settle (as in iterative closest points, Besl and McKay 1992).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from heldout.data.hashing import mix
from heldout.data.identity.alignment import (
    FEWEST_PAIRS,
    Alignment,
    Pairs,
    align,
    align_order,
    align_unpaired,
    distances,
    named_places,
    scrambled,
    shuffle,
)
from heldout.data.identity.neighbours import Neighbours, find_neighbours
from heldout.data.identity.sketch import FEW_LEVELS, FileView, Sketch
from heldout.data.repeats import numbered
from heldout.stats.arrays import Array

NONE = -1
# The share of the smaller table's rows that must have a clear match, beyond chance.
ENOUGH, PLENTY = 0.4, 0.8
_PROBES, _REFINEMENTS, _ROUNDS, _SUBSETS = 1_000, 12, 50, 8
_CLOSE_CALL = 0.5


@dataclass(frozen=True)
class Matches:
    """For each row of the table, the sketch's row that it is, and whether that is in doubt."""

    partner: Array
    doubtful: Array


def match_rows(old: Sketch, new: FileView, known: Pairs, elsewhere: Array) -> Matches | None:
    """None if these do not seem to be the same rows.

    `known` holds rows that are matched already, and `elsewhere` marks those that another version
    of the table has matched.
    """
    matcher = _Matcher(old, new)
    matcher.settle(known)
    matcher.open_new &= ~elsewhere
    return Matches(matcher.partner, matcher.doubtful) if matcher.run(known) else None


def join(old: Array, new: Array) -> Pairs:
    """Rows with the same hash, copies in the order of the file; a hash of 0 matches nothing."""
    pairs = Pairs(*np.intersect1d(numbered(old), numbered(new), return_indices=True)[1:])
    return pairs.take(old[pairs.old] != 0)


class _Matcher:
    def __init__(self, old: Sketch, new: FileView) -> None:
        self.old, self.new = old, new
        self.partner, self.doubtful = np.full(len(new), NONE), np.zeros(len(new), dtype=bool)
        self.open_old, self.open_new = np.ones(len(old), dtype=bool), np.ones(len(new), dtype=bool)
        self.equal = join(old.key, new.key)
        joins = [join(old.identifier, n) for n in new.identifiers if old.identifier is not None]
        self.named = max(joins, key=len, default=self.equal.take(slice(0)))

    def run(self, known: Pairs) -> bool:
        old, new, named = self.old, self.new, self.named
        # Among few values, rows are equal by chance, and recoding can make other rows equal.
        if not new.repeats_by_chance or len(self.equal) == len(old) == len(new):
            self.settle(named.take(old.key[named.old] == new.key[named.new]))
            if not (new.repeats_by_chance and len(named)):
                self.settle(self._equal_among_open())
        if self.finished:
            return True
        certain = self.settled
        if alignment := align(old, new, known):
            self._by_values(alignment, named if len(named) > len(known) else known)
            return True
        alignment, labels = self._labelled()
        if len(alignment) < len(old.ranks) / 2:
            searched, share = self._search(certain)
            if share >= ENOUGH and len(searched) > len(alignment):
                alignment, labels = searched, labels.take(slice(0))
        plenty_certain = len(certain) >= max(FEWEST_PAIRS, self.smaller / 20)
        if plenty_certain and not alignment:
            alignment = align(old, new, certain)
        if alignment:
            self._by_values(alignment, labels)
        sure = np.count_nonzero((self.partner != NONE) & ~self.doubtful)
        return plenty_certain or len(labels) > 0 or bool(sure >= ENOUGH * self.smaller)

    @property
    def finished(self) -> bool:
        return not (self.open_old.any() and self.open_new.any())

    @property
    def settled(self) -> Pairs:
        rows = np.flatnonzero(self.partner != NONE)
        return Pairs(self.partner[rows], rows)

    @property
    def smaller(self) -> int:
        return min(len(self.old), len(self.new))

    def open_rows(self) -> tuple[Array, Array]:
        return np.flatnonzero(self.open_old), np.flatnonzero(self.open_new)

    def settle(self, pairs: Pairs) -> None:
        pairs = pairs.take(self.open_old[pairs.old] & self.open_new[pairs.new])
        self.partner[pairs.new] = pairs.old
        self.open_old[pairs.old] = self.open_new[pairs.new] = False

    def _equal_among_open(self) -> Pairs:
        old, new = self.open_rows()
        pairs = join(self.old.key[old], self.new.key[new])
        return Pairs(old[pairs.old], new[pairs.new])

    def _labelled(self) -> tuple[Alignment, Pairs]:
        """Pairs by identifier or else by line, if the values bear them out.

        Another table may be numbered alike and sorted alike, so sorted columns prove nothing.
        """
        lines = np.arange(self.smaller * (len(self.old) == len(self.new)))
        for labels in (self.named, Pairs(lines, lines)):
            alignment = align(self.old, self.new, labels)
            labels = labels.take(np.argsort(labels.old))
            others = Pairs(np.roll(labels.old, 1), labels.new)
            if alignment and len(labels) >= self.smaller / 20:
                own, other = (distances(alignment, p.old, p.new) for p in (labels, others))
                telling = max(len(labels) / 10, min(15, len(labels) / 2))
                if own.mean() < other.mean() / 2 and (own + 1 < other).sum() > telling:
                    fitting = labels.take(own <= 3 * np.median(own) + 1)
                    return align(self.old, self.new, fitting) or alignment, labels
        return [], self.named.take(slice(0))

    def _search(self, certain: Pairs) -> tuple[Alignment, float]:
        best: tuple[Alignment, float] = [], 0.0
        everything, probes = np.arange(len(self.old)), np.sort(shuffle(len(self.new))[:_PROBES])
        for alignment in self._guesses(certain):
            progress: list[float] = []
            while alignment and len(progress) < _REFINEMENTS:
                found = find_neighbours(alignment, everything, probes)
                progress.append(share := self._clear_share(found))
                if share >= ENOUGH and not self.new.repeats_by_chance:
                    # In few columns, unrelated rows often match clearly too. The alignment was
                    # fitted to these rows, so their luck is taken as twice that of scrambled ones.
                    by_chance = find_neighbours(scrambled(alignment), everything, probes)
                    share = min(share, 1) - 2 * self._clear_share(by_chance)
                # The first guess is not fitted, so it is never the one to go on with.
                if len(progress) > 1 and share > best[1]:
                    best = alignment, share
                if best[1] >= PLENTY:
                    return best
                if len(progress) > 3 and progress[-1] < max(progress[:-2]) + 0.01:
                    break
                ratio = found.distance / np.maximum(found.next_distance, 1e-9)
                likely = found.clear | (ratio <= np.quantile(ratio, 0.3))
                alignment = align(self.old, self.new, Pairs(found.nearest, probes).take(likely))
        return best

    def _guesses(self, certain: Pairs) -> Iterator[Alignment]:
        old, new, everything = self.old, self.new, np.arange(len(self.old))
        yield align(old, new, certain if len(certain) else self.equal)
        places = named_places(old, new)
        yield align_unpaired(old, new, places, everything)
        # The table may be one site, whose ranks are not those of the whole.
        subsets = [
            np.flatnonzero(ranks == level)
            for ranks in old.ranks
            if ranks.max() <= FEW_LEVELS
            for level in np.unique(ranks)
        ]
        subsets = [rows for rows in subsets if 0.7 < len(rows) / len(new) < 1.4]
        for rows in sorted(subsets, key=lambda rows: abs(len(rows) - len(new)))[:_SUBSETS]:
            yield align_unpaired(old, new, places, rows)
        # Columns that were both renamed and transformed may have kept their place.
        for shift in sorted({0, len(new.names) - old.width} if (places < 0).any() else ()):
            moved = np.where(places < 0, old.places + shift, places)
            yield align_unpaired(old, new, np.where(moved < len(new.names), moved, -1), everything)

    def _clear_share(self, found: Neighbours) -> float:
        """A match to a pattern that stands for several different rows counts for less."""
        rivals = _variety(found.pattern, self.old.key, found.chosen)
        if self.new.repeats_by_chance:
            rivals = np.minimum(
                rivals, _variety(found.chosen, self.new.key[found.new], found.chosen)
            )
        return float(np.mean(found.clear / rivals) * len(self.new) / self.smaller)

    def _by_values(self, alignment: Alignment, labels: Pairs) -> None:
        """From the surest matches to the least sure."""
        if len(labels):
            self._by_labels(alignment, labels)
        elif not self.finished:
            found = find_neighbours(alignment, np.arange(len(self.old)), np.arange(len(self.new)))
            clear = Pairs(found.nearest, found.new).take(found.clear)
            alignment = align(self.old, self.new, clear) or alignment
            alone = np.isin(found.pattern, _once(found.pattern))[clear.old]
            alignment += align_order(self.old, self.new, clear.take(alone))
            limit = float(3 * np.median(found.distance[found.clear]) + 1)
            # Most rows need no second search.
            sure = (found.distance <= limit) & (found.next_distance > found.distance + 2)
            uncontested = np.isin(clear.old, _once(found.nearest))
            self.settle(clear.take(alone & uncontested & sure[found.clear]))
            self._nearest_first(alignment, limit)
        rare, usual = self._chance_distances(alignment)
        self._nearest_first(alignment, min(rare, 0.6 * usual))
        if not self.finished:
            old, new = self.open_rows()
            # In few columns, one corrected cell takes a row as far as any other row is.
            one_cell = np.log1p(0.3 / min(column.scale for column in alignment))
            any_of_them = usual < 2 * one_cell and len(old) >= len(new) / 2
            near = find_neighbours(alignment, old, new).distance < usual
            self.doubtful[new[near | any_of_them]] = True

    def _by_labels(self, alignment: Alignment, labels: Pairs) -> None:
        """A row that differs from its namesake was corrected, unless it plainly is another row."""
        own = distances(alignment, labels.old, labels.new)
        limit = float(3 * np.median(own) + 1)
        self.settle(labels.take(own <= limit))
        differing = labels.take(self.open_new[labels.new])
        if self.finished or not len(differing):
            return
        found = find_neighbours(alignment, self.open_rows()[0], differing.new)
        # Identifiers that were dealt anew, as a row counter is, say nothing about the rest.
        dealt_anew = np.mean(found.distance <= limit) > 0.5
        if dealt_anew or self._chance_distances(alignment)[0] > limit:
            self._nearest_first(alignment, limit)
        if not dealt_anew:
            self.settle(differing)

    def _nearest_first(self, alignment: Alignment, limit: float) -> None:
        """Each old row goes to the nearest new row that wants it, and the others try again."""
        wanted = np.zeros(len(self.new), dtype=bool)
        for _ in range(_ROUNDS):
            if self.finished:
                break
            old, new = self.open_rows()
            found = find_neighbours(alignment, old, new)
            wanting = np.flatnonzero(found.distance <= limit)
            if not len(wanting):
                break
            wanting = wanting[np.argsort(found.distance[wanting], kind="stable")]
            granted = join(found.pattern[old], found.chosen[wanting])
            self.settle(Pairs(old[granted.old], new[wanting[granted.new]]))
            close = found.next_distance - found.distance < _CLOSE_CALL
            close &= self.old.key[found.nearest] != self.old.key[found.runner_up]
            close |= _variety(found.pattern[old], self.old.key[old], found.chosen) > 1
            self.doubtful[new[wanting]] |= close[wanting]
            wanted[new[wanting]] = True
        # A row that lost its match to a likelier one may yet be that row.
        self.doubtful |= wanted & self.open_new

    def _chance_distances(self, alignment: Alignment) -> list[float]:
        """How near to an open row an unrelated one comes: rarely, and usually."""
        if self.finished or len(pairs := self.settled) < 2 * FEWEST_PAIRS:
            return [0.0, 0.0]
        pairs, half = pairs.take(shuffle(len(pairs))), len(pairs) // 2
        size = min(max(map(len, self.open_rows())), half)
        batches = np.array_split(np.arange(half), half // size)[:10]
        nearest = [
            find_neighbours(alignment, pairs.old[batch], pairs.new[half:][:200]).distance
            for batch in batches
        ]
        return list(np.quantile(np.concatenate(nearest), [0.02, 0.5]))


def _variety(pattern: Array, key: Array, asked: Array) -> Array:
    """How many different rows have each of the patterns `asked`."""
    kinds = np.sort(pattern[np.unique(mix(pattern) + key, return_index=True)[1]])
    return np.searchsorted(kinds, asked, side="right") - np.searchsorted(kinds, asked)


def _once(values: Array) -> Array:
    levels, counts = np.unique(values, return_counts=True)
    return np.asarray(levels[counts == 1])
