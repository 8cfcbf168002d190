import pytest

from eig import InputError
from eig.story import story_graph, why
from tests.builders import marked


def scored(text, links, name):
    document = marked(text, list(links), id=name)
    return document.with_links(
        link.replace(score=score) for link, score in zip(document.links, links.values(), strict=True)
    )


WIRE = (
    "Heavy [rain|r] [flooded|f] the old town on Monday, and officials in the capital expect more of the same this week."
)
DOCUMENTS = [
    scored(WIRE, {(1, 2): 0.6}, "wire"),
    scored(WIRE + " (Wire)", {(1, 2): 0.5}, "copy"),
    scored(
        "Shops [closed|c] after the [floods|f]. The [rain|r] ended. Staff were [sacked|s].",
        {(3, 2): 0.5, (2, 1): 0.9, (1, 4): 0.4},
        "own",
    ),
]


def test_near_duplicates_are_one_piece_of_evidence():
    edge = story_graph(DOCUMENTS).edges["r", "f"]
    assert (edge["support"], edge["score"], len(edge["evidence"])) == (2, 1 - 0.4 * 0.5, 3)
    assert edge["evidence"][2].sentences == ("Shops closed after the floods.", "The rain ended.")


def test_labels_and_central_events():
    document = marked("After talks, the union [called off] a strike in the north, and [left].", id="d")
    document.events[1].central = True
    nodes = story_graph([document]).nodes
    assert [(node["label"], node["central"]) for node in nodes.values()] == [
        ("union called off a strike", False),
        ("left", True),
    ]


def test_why_ranks_causes_effects_and_paths():
    (answer,) = why(story_graph(DOCUMENTS), "Flood")
    found = [
        [(path.chains, round(path.score, 2)) for path in paths]
        for paths in (answer.causes, answer.effects, answer.paths)
    ]
    assert found == [[(("r", "f"), 0.8)], [(("f", "c"), 0.9)], [(("f", "c", "s"), 0.36)]]
    assert answer.causes[0].evidence[0].document == "wire"


def test_a_cycle_ends_and_an_unknown_word_gets_a_hint():
    graph = story_graph([marked("[one] [two] [three]", [(1, 2), (2, 3), (3, 1)])])
    assert [len(path.chains) for path in why(graph, "one")[0].paths] == [3, 3]
    with pytest.raises(InputError, match="no event is called 'four'; try 'one'"):
        why(graph, "four")


def test_a_stray_mention_does_not_put_its_chain_first():
    document = marked("[fire|f] [fire|f] [fire|f] [vote|f] [smoke] [ash] [vote|v]", [(1, 5), (1, 6), (7, 5)])
    assert [answer.chain for answer in why(story_graph([document]), "vote")] == ["v", "f"]


def test_neighbouring_events_do_not_share_a_label():
    graph = story_graph([marked("[Storm] [floods] town.", id="a")])
    assert [label for _, label in graph.nodes(data="label")] == ["storm: Storm floods town", "flood: Storm floods town"]
