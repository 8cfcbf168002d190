import csv
import json

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eig import InputError
from eig.io import read, write
from tests.builders import arrows, marked, random_document


def essence(document):
    place = {event.id: at for at, event in enumerate(document.events)}
    events = [(event.pieces, event.chain, bool(event.central)) for event in document.events]
    return document.text, events, [(place[link.source], place[link.target]) for link in document.links]


@pytest.mark.parametrize("format", ["jsonl", "brat"])
@given(
    sizes=st.lists(st.integers(1, 4), max_size=3),
    tail=st.text(st.sampled_from('é🔥\n\t\u2028 a"\\'), max_size=6),
)
def test_a_round_trip(tmp_path_factory, format, sizes, tail):
    document = random_document(sizes, id="../a b")
    document.text += tail
    path = tmp_path_factory.mktemp("out") / f"out.{format}"
    write([document], path)
    assert [essence(each) for each in read(path)] == [essence(document)]
    assert list(path.parent.iterdir()) == [path]


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    write([marked("[=1+1] made, then [@SUM(A1)]", [(1, 2)], id="-2+3")], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file)
    assert [row[key] for key in ("document", "cause", "effect")] == ["'-2+3", "'=1+1", "'@SUM(A1)"]
    assert row["cause_sentence"] == "'=1+1 made, then @SUM(A1)"


def test_graphml_holds_the_story_graph(tmp_path):
    documents = [
        marked("A <b>\x0b [storm|s] [cut|c] it.", [(1, 2)], id="a"),
        marked("The [cut|c] hurt [trade|t].", [(1, 2)], id="b"),
    ]
    write(documents, tmp_path / "a.graphml")
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    assert list(graph.edges) == [("s", "c"), ("c", "t")]
    assert (graph.nodes["c"]["mentions"], graph.edges["s", "c"]["evidence"]) == (2, "a: A <b>  storm cut it.")


def test_mavens_prediction_format(tmp_path):
    write([marked("[a|x] [b] [c|x]", [(2, 1)], id="m")], tmp_path / "p.jsonl", "maven")
    line = json.loads((tmp_path / "p.jsonl").read_text())
    assert (line["coreference"], line["causal_relations"]) == (
        [["e1", "e3"]],
        {"CAUSE": [["e2", "e1"]], "PRECONDITION": []},
    )
    assert set(line) == {"id", "coreference", "temporal_relations", "causal_relations", "subevent_relations"}


def test_brat_never_replaces_a_folders_files(tmp_path):
    write([marked("[a] [b]", [(1, 2)], id="d")], tmp_path, "brat")
    with pytest.raises(InputError, match="new or an empty folder"):
        write([], tmp_path, "brat")
    assert arrows(next(read(tmp_path))) == {("a", "b")}
