import pytest

from eig import Relation
from eig.datasets import CausalTimeBank, ECBPlus, EventStoryLine
from eig.datasets.event_story_line import read_event_story_line
from eig.evaluation import score_links
from eig.graph import GraphBuilder


@pytest.fixture(scope="module")
def root(mirror, tmp_path_factory):
    return tmp_path_factory.mktemp("corpora")


@pytest.fixture(scope="module")
def story_line(root):
    return EventStoryLine(root)


def within(graph):
    return graph["event"].sentence[graph["pair"].events].diff(dim=1)[:, 0] == 0


def candidates_and_links(graphs):
    counts = [0, 0, 0, 0]
    for graph in graphs:
        near, causal = within(graph), graph["pair"].y == 1
        for at, chosen in enumerate((near, ~near, near & causal, ~near & causal)):
            counts[at] += int(chosen.sum())
    return counts


def test_event_story_line_counts(story_line):
    expected = {
        "topics": 22,
        "documents": 258,
        "events": 5334,
        "links_within": 1770,
        "links_across": 3855,
        "coreferent_links": 202,
    }
    assert expected.items() <= story_line.statistics().items()
    assert candidates_and_links(story_line) == [10347, 60232, 1770, 3855]
    documents = story_line.documents
    assert sum(event.spans is not None for each in documents for event in each.events) == 30
    assert sum(link.directed is False for each in documents for link in each.links) == 23
    assert sum(any(event.central for event in each.events) for each in documents) == 231
    sizes = [len(each.events) for each in documents]
    assert sum(graph["pair", "E1", "pair"].num_edges for graph in story_line) == sum(
        n * (n - 1) * (n - 2) for n in sizes
    )


def test_the_literatures_candidates_give_the_papers_op_row(story_line):
    builder, documents = GraphBuilder(skip_kinds=EventStoryLine.LITERATURE_SKIPS), story_line.documents
    graphs = [builder(document, e1=False) for document in documents]
    assert sum(event.kind not in builder.skip_kinds for each in documents for event in each.events) == 4695
    assert candidates_and_links(graphs) == [7805, 46251, 1746, 3833]
    everything = [
        each.with_links(
            Relation(source=each.events[a].id, target=each.events[b].id) for a, b in graph["pair"].events.tolist()
        )
        for each, graph in zip(documents, graphs, strict=True)
    ]
    scores = score_links(documents, everything)["intra"]
    assert (round(100 * scores["precision"], 1), round(100 * scores["recall"], 1)) == (22.4, 98.6)


@pytest.mark.parametrize("protocol", ["shared-topics", "unseen-topics"])
def test_event_story_line_folds(story_line, protocol):
    folds, topic = story_line.folds(protocol), [document.topic for document in story_line.documents]
    assert sorted([at for fold in folds for at in fold.test] + folds[0].dev) == list(range(258))
    for train, dev, test in folds:
        assert sorted(train + dev + test) == list(range(258))
        assert {topic[at] for at in dev} == {"37", "41"}
        assert bool({topic[at] for at in train} & {topic[at] for at in test}) == (protocol == "shared-topics")
    if protocol == "unseen-topics":
        assert {topic[at] for at in folds[0].test} == {"1", "3", "4", "5"}


def test_version_1_5_reports_links_without_an_event(root, caplog):
    documents, dropped = read_event_story_line(root / "raw", "1.5")
    assert (len(documents), sum(len(each.links) for each in documents) + dropped) == (258, 6413)
    assert f"dropped {dropped} links" in caplog.text


def test_causal_timebank_counts(root):
    dataset = CausalTimeBank(root)
    assert {
        "documents": 183,
        "events": 6811,
        "links_within": 298,
        "links_across": 20,
    }.items() <= dataset.statistics().items()
    assert candidates_and_links(dataset) == [9721, 0, 298, 0]
    assert max(graph["event"].num_nodes for graph in dataset) == 275
    assert [sorted(fold.train + fold.dev + fold.test) for fold in dataset.folds()] == [list(range(183))] * 10


@pytest.mark.parametrize(
    ("split", "counts"),
    [
        ("train", (574, 3808, 1527, 1116, 341706)),
        ("dev", (196, 1245, 409, 280, 100784)),
        ("test", (206, 1780, 805, 623, 180747)),
    ],
)
def test_ecb_plus_counts(root, split, counts):
    dataset = ECBPlus(root, split, e1=False)
    found = [dataset.statistics()[key] for key in ("documents", "events", "chains", "singleton_chains")]
    assert (*found, sum(graph["pair"].num_nodes for graph in dataset)) == counts
    assert not any(document.text.startswith("http") for document in dataset.documents)
