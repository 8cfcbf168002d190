import json
import random
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from torch_geometric.explain import Explainer, GNNExplainer

from eig import InputError, Relation
from eig.graph import EdgeType
from eig.graph.config import GraphConfig
from eig.graph.edge_types import BUILT_IN, resolve
from eig.models import HomogeneousView, Linker
from eig.models.calibration import best_threshold
from eig.models.cheer import CheerConfig
from eig.models.explanation import with_attention
from eig.models.linker import LinkerSettings
from eig.nn.encoder import EncoderConfig, TextEncoder
from eig.nn.reader import Reader
from tests.builders import DEVICES, marked, random_document, with_inferences


def cheating(document):
    place = {event.id: at for at, event in enumerate(document.events)}
    central = [(at, 0) for at, event in enumerate(document.events) if event.central]
    return central + [(place[link.source], place[link.target]) for link in document.links]


@pytest.fixture(scope="module")
def reader(tiny_encoder):
    return Reader(TextEncoder(EncoderConfig(**tiny_encoder)))


def untrained(reader, edge_types=("E1", "E21", "E22", "E3"), **model):
    torch.manual_seed(0)
    settings = LinkerSettings(
        encoder=reader.encoder.config,
        token_channels=reader.encoder.width,
        graph=GraphConfig(edge_types=edge_types),
        edge_names=[each.name for each in resolve(edge_types)],
        model=CheerConfig(width=16, **model),
    )
    linker = Linker(settings).eval()
    for conv in linker.cheer.convs:
        torch.nn.init.normal_(conv.gamma, std=2)
    return linker


def odds(linker, reader, documents):
    return [
        each.odds for each in linker.score(documents, [linker.graph(each) for each in documents], reader(documents))
    ]


@pytest.mark.parametrize("architecture", ["paper", "laptop"])
@pytest.mark.parametrize(("centrality", "reads_labels"), [("predicted", False), ("none", False), ("gold", True)])
def test_scrambled_labels_change_no_prediction_under_any_edge_type(reader, architecture, centrality, reads_labels):
    every_type = (*BUILT_IN, EdgeType("cheating", "event", "event", cheating))
    linker = untrained(reader, every_type, architecture=architecture, centrality=centrality)
    (document,) = with_inferences([random_document([4, 3, 2])])
    document.relations.append(Relation(type="before", source="e1", target="e5"))
    flags = random.Random(1).choices([True, False], k=9)
    scrambled = document.with_links(random_document([9], seed=5).links)
    scrambled.events = [event.replace(central=flag) for event, flag in zip(document.events, flags, strict=True)]
    (before,), (after,) = odds(linker, reader, [document]), odds(linker, reader, [scrambled])
    assert torch.allclose(before, after, atol=1e-6) != reads_labels


@pytest.mark.parametrize("device", DEVICES)
def test_a_document_scores_alike_alone_and_in_a_batch(reader, device):
    documents = [
        marked("Nothing."),
        random_document([3, 4]),
        marked("A [storm]."),
        random_document([12, 11], 1),
    ]
    linker = untrained(reader)
    alone = [odds(linker, reader, [document])[0] for document in documents]
    torch.testing.assert_close(odds(linker.to(device), reader, documents), alone, atol=1e-4, rtol=1e-4)
    assert [len(each) for each in alone] == [0, 21, 0, 253]


def test_both_back_ends_report_the_same_attention(reader):
    document = random_document([3, 2]).with_links([Relation(source="e4", target="e1")])
    one, other = (
        with_attention(untrained(reader, backend=backend), document, reader([document])[0]).links[0].attended
        for backend in ("structured", "gather")
    )
    assert [(each.events, each.edge_type) for each in one] == [(each.events, each.edge_type) for each in other]
    assert [each.weight for each in one] == pytest.approx([each.weight for each in other], abs=2e-4)
    assert {each.events[0] for each in one if len(each.events) == 1} == {"e1", "e4"}


def test_attention_weights_sum_to_one(reader):
    document = marked("[storm] [flood] [fire]", [(1, 2)])
    attended = with_attention(untrained(reader), document, reader([document])[0]).links[0].attended
    assert [sum(each.weight for each in attended if each.layer == layer) for layer in (1, 2)] == pytest.approx(
        [1, 1], abs=1e-3
    )


def test_pyg_explainer(reader):
    linker, document = (
        untrained(reader, layers=1, architecture="paper"),
        marked("[storm] [flood] [fire] [vote]"),
    )
    view = HomogeneousView(linker, document)
    logits = view(view.x, view.edge_index)[4:]
    torch.testing.assert_close(logits[:, 1] - logits[:, [0, 2]].logsumexp(1), odds(linker, reader, [document])[0])
    config = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(view, GNNExplainer(epochs=3), "model", config, edge_mask_type="object")
    mask = explainer(view.x, view.edge_index, index=4).edge_mask
    # After one layer, the first pair's class depends on the edges into it and into its two events.
    assert torch.equal(mask > 0, torch.isin(view.edge_index[1], torch.tensor([0, 1, 4])))


@given(
    st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1).filter(lambda rows: any(hit for _, hit in rows))
)
def test_the_best_threshold_beats_every_other(rows):
    scores, positive = torch.tensor([row[0] / 10 for row in rows]), torch.tensor([row[1] for row in rows])
    threshold, f1 = best_threshold(scores, positive)
    assert f1 == pytest.approx(f1_score(positive, scores >= threshold))
    assert f1 == pytest.approx(max(f1_score(positive, scores >= each) for each in scores.unique()))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda data: b"<html>404</html>", "model.safetensors: damaged"),
        ("model.safetensors", lambda data: data[:-40], "model.safetensors: damaged"),
        ("model.json", lambda data: data[:40], "model.json: Invalid JSON"),
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"version": 9}).encode(),
            "model.json: format version 9",
        ),
        (
            "model.json",
            lambda data: data.replace(b'"width": 32', b'"width": 64'),
            "does not fit the settings",
        ),
        ("model.json", lambda data: data.replace(b'"causal"', b'"detector"'), "a causal model is needed"),
    ],
)
def test_a_damaged_model_folder(toy_run, tmp_path, name, damage, message):
    folder = shutil.copytree(toy_run / "model", tmp_path / "model")
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        Linker.load(folder)
