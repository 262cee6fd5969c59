"""The workflow's rules, one to a line, with an arc for each dependency."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

STEP = 26


@dataclass(frozen=True)
class GraphLayout:
    """`rules` gives each rule's height on the page; `arcs` are SVG paths that end at x = 0."""

    rules: dict[str, int]
    after: dict[str, list[str]]
    arcs: list[str]
    height: int


def layout(edges: Sequence[tuple[str, str]]) -> GraphLayout:
    """An arc that a chain of others implies is left out."""
    parents: dict[str, list[str]] = {}
    for parent, child in sorted({edge for edge in edges if edge[0] != edge[1]}):
        parents.setdefault(child, []).append(parent)
    order = TopologicalSorter(parents).static_order()
    rules = {rule: STEP // 2 + STEP * place for place, rule in enumerate(order)}
    ancestors: dict[str, set[str]] = {}
    after, arcs = {}, []
    for rule, end in rules.items():
        direct = parents.get(rule, [])
        remote = {ancestor for parent in direct for ancestor in ancestors[parent]}
        ancestors[rule] = {*direct, *remote}
        after[rule] = [parent for parent in direct if parent not in remote]
        for start in map(rules.__getitem__, after[rule]):
            bulge = min(10 + (end - start) // 4, 80) if end - start > STEP else 0
            arcs.append(f"M0 {start}C{-bulge} {start} {-bulge} {end} 0 {end}")
    return GraphLayout(rules, after, arcs, STEP * len(rules))
