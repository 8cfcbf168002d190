from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eig import InputError, Relation
from eig.graph import EdgeType, GraphBuilder, MentionGraphBuilder
from eig.text import sentence_numbers
from tests.builders import marked, random_document, with_inferences


def edges(graph, name):
    (key,) = (key for key in graph.edge_types if key[1] == name)
    return sorted(map(tuple, graph[key].edge_index.T.tolist()))


@given(
    st.lists(st.integers(1, 4), max_size=3),
    st.sampled_from(["all", "sentence"]),
    st.none() | st.integers(1, 3),
    st.integers(0, 9),
)
def test_the_graph_equals_one_built_by_loops(sizes, candidates, reach, seed):
    document = random_document(sizes, seed)
    events, sentence = document.events, sentence_numbers(document)
    graph = GraphBuilder(candidates=candidates, reach=reach)(document)
    pairs = [
        (a, b)
        for a, b in combinations(range(len(events)), 2)
        if (candidates == "all" or sentence[a] == sentence[b]) and b - a <= (reach or b)
    ]
    assert list(map(tuple, graph["pair"].events.tolist())) == pairs
    assert edges(graph, "E1") == [
        (p, q) for p, q in permutations(range(len(pairs)), 2) if set(pairs[p]) & set(pairs[q])
    ]
    for name, central in (("E21", True), ("E22", False)):
        held = sorted((e, p) for p, pair in enumerate(pairs) for e in pair if events[e].central == central)
        assert edges(graph, name) == held
        assert edges(graph, f"rev_{name}") == sorted(edge[::-1] for edge in held)
    assert edges(graph, "E3") == [
        (a, b) for a, b in permutations(range(len(events)), 2) if events[a].chain == events[b].chain
    ]
    linked = {frozenset((link.source, link.target)) for link in document.links}
    classes = [
        1 if {events[a].id, events[b].id} in linked else 2 * (events[a].chain == events[b].chain) for a, b in pairs
    ]
    assert graph["pair"].y.tolist() == classes
    assert graph.validate()


def test_a_pair_holds_its_earlier_event_first_whatever_the_list_order():
    document = marked("[a] [b] [c]", [(3, 1)])
    graph = GraphBuilder()(document.replace(events=document.events[::-1]))
    assert graph["pair"].events.tolist() == [[2, 1], [2, 0], [1, 0]]
    assert graph["pair"].direction.tolist() == [-1, 0, -1]


def test_causal_wins_over_coreferent_and_two_directions_give_none():
    graph = GraphBuilder()(marked("[a|x] [b|x] [c]", [(1, 2), (2, 3), (3, 2)]))
    assert graph["pair"].y.tolist() == [1, 0, 1]
    assert graph["pair"].direction.tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("same_sentence", [(0, 1), (1, 0)]),
        ("adjacent_sentence", [(0, 2), (1, 2), (2, 0), (2, 1), (2, 3), (3, 2)]),
        ("same_lemma", [(0, 3), (3, 0)]),
        ("temporal", [(2, 1)]),
    ],
)
def test_built_in_types(name, expected):
    document = marked("It [Flooded] and [broke]. They [left]. More [floods] came.", [(1, 2)])
    document.relations.append(Relation(type="before", source="e3", target="e2"))
    assert edges(GraphBuilder([name])(document), name) == expected


def test_inference_overlap():
    (document,) = with_inferences([marked("[storm] [vote] [storm]")])
    document.events[1].inferences.before, document.events[1].inferences.after = ["ballots were printed"], []
    assert edges(GraphBuilder(["inference_overlap"])(document), "inference_overlap") == [(0, 2), (2, 0)]
    with pytest.raises(InputError, match="eig coref infer"):
        GraphBuilder(["inference_overlap"])(marked("[storm]"))


def test_a_custom_type_names_pairs_by_their_events():
    kind = EdgeType("to_pair", "event", "pair", lambda document: [(0, 2, 1), (1, 0, 2)], reverse=True)
    graph = GraphBuilder([kind], reach=1)(marked("[a] [b] [c]"))
    assert (edges(graph, "to_pair"), edges(graph, "rev_to_pair")) == ([(0, 1)], [(1, 0)])


@pytest.mark.parametrize("rows", [[(0, 3)], [(0, -1)], [(0, 1, 2)], [("e1", "e2")], None, [(0, 1), (1,)]])
def test_a_custom_type_that_returns_nonsense_is_named(rows):
    with pytest.raises(InputError, match="edge type 'mine'"):
        GraphBuilder([EdgeType("mine", "event", "event", lambda document: rows)])(marked("[a] [b] [c]"))


def test_edge_functions_see_no_target_labels():
    seen = []
    spy = EdgeType("spy", "event", "event", lambda document: seen.append(document) or [])
    document = random_document([4])
    GraphBuilder([spy])(document)
    MentionGraphBuilder([spy])([document])
    assert not any(each.links or any(event.central for event in each.events) for each in seen)
    assert [all(event.chain for event in each.events) for each in seen] == [True, False]
    assert not any(event.chain for event in seen[1].events)


def test_a_mention_graph_numbers_events_through_its_documents():
    graph = MentionGraphBuilder(["E1", "same_sentence", "same_lemma"])([marked("[vote|x]"), marked("[fire] [votes|x]")])
    assert (edges(graph, "same_sentence"), edges(graph, "same_lemma")) == ([(1, 2), (2, 1)], [(0, 2), (2, 0)])
    assert (graph["pair"].y.tolist(), len(edges(graph, "E1"))) == ([0, 1, 0], 6)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["E9"], "unknown edge type"),
        (["no.such:X"], "cannot be imported"),
        (["E21"], "go together"),
        (["E1", "E1"], "two edge"),
    ],
)
def test_bad_edge_type_lists(names, message):
    with pytest.raises(InputError, match=message):
        GraphBuilder(names)
