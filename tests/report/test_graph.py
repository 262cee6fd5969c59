from heldout.report.graph import layout


def test_rules_follow_their_inputs_and_implied_links_are_left_out():
    edges = [("c", "d"), ("a", "d"), ("a", "b"), ("a", "c"), ("b", "d"), ("b", "b")]
    graph = layout(edges)
    assert all(graph.rules[a] <= graph.rules[b] for a, b in edges)
    assert graph.after == {"a": [], "b": ["a"], "c": ["a"], "d": ["b", "c"]}
    assert len(graph.arcs) == 4
    assert graph == layout(edges[::-1])
