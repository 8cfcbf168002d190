import importlib
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import torch_geometric.transforms as transforms
from torch_geometric.data import HeteroData
from torch_geometric.loader import DataLoader
from torch_geometric.utils import to_networkx

from eig.datasets import DocumentDataset
from eig.graph import EdgeType, GraphBuilder
from eig.graph.pairs import pair_events
from tests.builders import marked, random_document

DOCUMENTS = [marked("[a] [b] [c]", [(1, 2)]), marked("Nothing."), marked("[a]"), marked("[a|x] [b|x]")]


def test_batches_keep_edges_in_their_own_documents(tmp_path):
    dataset = DocumentDataset(tmp_path, DOCUMENTS)
    assert type(dataset[0]) is HeteroData
    (batch,) = DataLoader(dataset, batch_size=4)
    assert batch["event", "E3", "event"].edge_index.tolist() == [[4, 5], [5, 4]]
    assert pair_events(batch).tolist() == [[0, 1], [0, 2], [1, 2], [4, 5]]
    assert batch["pair", "E1", "pair"].num_edges == 6
    assert dataset[[3, 0]].documents == [DOCUMENTS[3], DOCUMENTS[0]]


def test_transforms_and_networkx(tmp_path):
    graph = DocumentDataset(tmp_path, DOCUMENTS, transform=transforms.AddSelfLoops())[0]
    assert graph["pair", "E1", "pair"].num_edges == 6 + 3
    drawn = to_networkx(graph, to_multi=True)
    assert (len(drawn), drawn.number_of_edges()) == (6, 9 + 3 + 12)


def test_the_cache_is_used_and_holds_no_e1_list(tmp_path, monkeypatch):
    first = DocumentDataset(tmp_path, [random_document([40])])
    monkeypatch.setattr(DocumentDataset, "save", None)
    second = DocumentDataset(tmp_path, [random_document([40])])
    assert torch.equal(first[0]["pair"].y, second[0]["pair"].y)
    assert Path(second.processed_paths[0]).stat().st_size < 8 * 40 * 39 * 38


def test_the_cache_follows_documents_options_and_closures(tmp_path):
    assert DocumentDataset(tmp_path, DOCUMENTS)[0]["pair"].y.tolist() == [1, 0, 0]
    assert DocumentDataset(tmp_path, [marked("[a] [b] [c]", [(2, 3)]), *DOCUMENTS[1:]])[0]["pair"].y.tolist() == [
        0,
        0,
        1,
    ]
    assert DocumentDataset(tmp_path, DOCUMENTS, builder=GraphBuilder(reach=1))[0]["pair"].num_nodes == 2
    for value in (1.0, 2.0):
        dataset = DocumentDataset(tmp_path, DOCUMENTS, pre_transform=transforms.Compose([transforms.Constant(value)]))
        assert dataset[0]["event"].x.tolist() == [[value]] * 3
    for target in (1, 2):
        builder = GraphBuilder([EdgeType("mine", "event", "event", lambda document, to=target: [(0, to)])])
        assert DocumentDataset(tmp_path, DOCUMENTS[:1], builder=builder)[0]["mine"].edge_index.tolist() == [
            [0],
            [target],
        ]


def test_the_cache_follows_an_edited_module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for target in (1, 2):
        code = f"from eig.graph import EdgeType\ndef f(d): return [(0, {target})]\nT = EdgeType('mine', 'event', 'event', f)"
        (tmp_path / "edited.py").write_text(code)
        sys.modules.pop("edited", None)
        importlib.invalidate_caches()
        dataset = DocumentDataset(tmp_path, DOCUMENTS[:1], builder=GraphBuilder(["edited:T"]))
        assert dataset[0]["mine"].edge_index.tolist() == [[0], [target]]


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("damage", ["cut", "code"])
def test_a_damaged_cache_is_rebuilt_and_never_run(tmp_path, damage):
    path = Path(DocumentDataset(tmp_path, DOCUMENTS).processed_paths[0])
    if damage == "cut":
        path.write_bytes(path.read_bytes()[:500])
    else:
        torch.save(Touch(tmp_path / "ran"), path)
    assert DocumentDataset(tmp_path, DOCUMENTS)[0]["pair"].y.tolist() == [1, 0, 0]
    assert not (tmp_path / "ran").exists()


def test_statistics_count_a_two_way_link_once(tmp_path):
    found = DocumentDataset(tmp_path, [marked("[a|x] [b|y] [c|x]", [(1, 2), (2, 1), (2, 3), (1, 3)])]).statistics()
    assert (found["links_within"], found["two_way_chain_links"], found["coreferent_links"]) == (3, 1, 1)


def test_the_cards_folder_shadows_no_package(tmp_path, pytestconfig):
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets" / "__init__.py").write_text("print('the real one')")
    code = f"import sys; sys.path.append({str(tmp_path)!r}); import datasets"
    found = subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=pytestconfig.rootpath, capture_output=True, text=True
    )
    assert found.stdout == "the real one\n"
