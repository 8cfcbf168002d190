import json
import sys

import pytest
import torch
import yaml
from safetensors.torch import load_file

from eig import InputError
from eig.evaluation import score_links
from eig.graph import EdgeType
from eig.io import read, write
from eig.models import Linker
from eig.nn.encoder import TextEncoder
from eig.nn.reader import Reader
from eig.training import train
from eig.training.causal_config import CausalRun
from eig.training.causal_task import CausalTask
from eig.training.config import read_config
from tests.builders import WORDS, marked


def predict(linker, documents):
    return linker.predict(documents, Reader(linker.encoder or TextEncoder(linker.settings.encoder))(documents))


def same_links(folder):
    """Whether the saved model gives the run's own predictions."""
    saved = list(read(folder / "predictions.jsonl"))
    return score_links(saved, predict(Linker.load(folder), saved), directed=True)["all"]["f1"] > 0.99


def test_a_run_learns_the_cues_and_its_folder_is_whole(toy_run, toy_file, toy_config):
    metrics = json.loads((toy_run / "metrics.json").read_text())
    assert metrics["directed"]["all"]["f1"] > 0.9
    assert metrics["gold_inputs"] == ["events", "chains"]
    assert metrics["all"] == score_links(read(toy_file), read(toy_run / "predictions.jsonl"))["all"]
    assert CausalRun(**yaml.safe_load((toy_run / "config.yaml").read_text())) == CausalRun(**toy_config)
    assert json.loads((toy_run / "model" / "model.json").read_text())["topics"] == [
        "t0",
        "t1",
        "t2",
        "t3",
        "t4",
    ]
    assert same_links(toy_run)


def test_an_interrupted_run_resumes_to_the_same_weights(toy_config, tmp_path, monkeypatch):
    options, steps, loss = ["training.epochs=3", "training.accelerator=cpu"], [], CausalTask.loss
    train(toy_config, tmp_path / "whole", options)

    def failing(task, batch):
        steps.append(batch)
        if len(steps) == 12:  # in the second epoch of eight steps
            raise ConnectionResetError
        return loss(task, batch)

    monkeypatch.setattr(CausalTask, "loss", failing)
    with pytest.raises(ConnectionResetError):
        train(toy_config, tmp_path / "cut", options)
    assert not (tmp_path / "cut" / "metrics.json").exists()
    train(toy_config, tmp_path / "cut", options)
    assert len(steps) == 12 + 16
    torch.testing.assert_close(
        *(load_file(tmp_path / name / "model" / "model.safetensors") for name in ("whole", "cut"))
    )


def test_early_stopping_keeps_the_best_epoch_and_stays_stopped(toy_config, tmp_path, monkeypatch):
    scores, weights = iter([0.1, 0.5, 0.2, 0.3]), []

    def scripted(task):
        weights.append(task.linker.cheer.widen.weight.cpu().clone())
        return next(scores)

    monkeypatch.setattr(CausalTask, "dev_score", scripted)
    for _ in range(2):
        (tmp_path / "metrics.json").unlink(missing_ok=True)
        train(toy_config, tmp_path, ["training.patience=2"])
        assert len(weights) == 4
        assert torch.equal(Linker.load(tmp_path).cheer.widen.weight, weights[1])


def test_cross_validation_tests_each_document_once(toy_config, toy_file, tmp_path):
    options = ["data.protocol=unseen-topics", "data.folds=2", "data.test_topics=[]", "training.epochs=1"]
    metrics = train(toy_config, tmp_path, options)
    predicted = list(read(tmp_path / "predictions.jsonl"))
    assert sorted(each.id for each in predicted) == sorted(each.id for each in read(toy_file) if each.topic != "t4")
    assert metrics["all"] == score_links(read(toy_file), predicted)["all"]
    for fold in ("fold-1", "fold-2"):
        trained_on = json.loads((tmp_path / fold / "model" / "model.json").read_text())["topics"]
        assert not {each.topic for each in read(tmp_path / fold / "predictions.jsonl")} & set(trained_on)


def test_the_papers_recipe_trains_the_encoder(toy_config, tiny_encoder, tmp_path, pytestconfig):
    config, _ = read_config(pytestconfig.rootpath / "benchmarks/configs/esl-paper.yaml", ["graph.skip_kinds=[]"])
    config["encoder"] |= {"name": tiny_encoder["name"], "window": 16, "step": 8}
    train(config | {"data": toy_config["data"]}, tmp_path, ["training.epochs=1", "training.batch_size=8"])
    tuned = Linker.load(tmp_path).encoder
    start = TextEncoder(tuned.config)
    assert not torch.equal(*(each.model.get_input_embeddings().weight[-2:] for each in (tuned, start)))
    assert same_links(tmp_path)


def test_one_positive_pair_in_forty_does_not_collapse(toy_config, tmp_path):
    documents = []
    for number in range(24):
        at = number % 8
        words = [f"[{WORDS[(number + k) % 10]}] {'caused' if k == at else 'and'}" for k in range(10)]
        documents.append(marked(" ".join(words), [(at + 1, at + 2)], id=f"d{number}"))
    write(documents, tmp_path / "rare.jsonl")
    metrics = train(toy_config | {"data": {"source": str(tmp_path / "rare.jsonl")}}, tmp_path / "run")
    assert metrics["all"]["f1"] > 0.5


def test_a_custom_edge_type_is_learned_saved_and_imported_only_on_request(toy_config, tmp_path, monkeypatch):
    (tmp_path / "my_edges.py").write_text(
        "from eig.graph import EdgeType\nNEXT = EdgeType('next', 'event', 'event', lambda d: [(0, 1), (1, 2)])"
    )
    monkeypatch.syspath_prepend(tmp_path)
    metrics = train(toy_config, tmp_path / "run", ["graph.edge_types=[E21, E22, 'my_edges:NEXT']", "training.epochs=1"])
    assert metrics["edge_weights"]["next"] != [0]
    del sys.modules["my_edges"]
    with pytest.raises(InputError, match="--edge-type my_edges:NEXT"):
        Linker.load(tmp_path / "run")
    assert "my_edges" not in sys.modules
    assert (
        Linker.load(tmp_path / "run", ["my_edges:NEXT"]).cheer.convs[0].gamma.tolist()[2:]
        == metrics["edge_weights"]["next"]
    )


def test_a_folder_holds_one_run(toy_run, toy_config, tmp_path):
    with pytest.raises(InputError, match=r"another model\.width"):
        train(toy_config, toy_run, ["model.width=8"])
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        train(toy_config, tmp_path)


def test_the_detector_takes_no_negatives_from_unannotated_sentences(toy_config, tmp_path):
    text = "The [storm] came. The storm came. The storm came."
    documents = [marked(text, id=f"d{n}", sentences=[(0, 15), (16, 31), (32, 47)], annotated=[0]) for n in range(20)]
    write(documents, tmp_path / "part.jsonl")
    config = toy_config | {"task": "detector", "model": {}, "data": {"source": str(tmp_path / "part.jsonl")}}
    assert train(config, tmp_path / "run")["events"]["f1"] == 1


def test_an_edge_type_from_python(toy_config, tmp_path):
    mine = EdgeType("mine", "pair", "pair", lambda document: [(0, 1, 2, 3)])
    train(toy_config | {"graph": {"edge_types": ["E1", mine]}}, tmp_path, ["training.epochs=1"])
    with pytest.raises(InputError, match="needs the edge type 'mine'"):
        Linker.load(tmp_path)
    graph = Linker.load(tmp_path, [mine]).graph(marked("[a] [b] [c] [d]"))
    assert graph["mine"].edge_index.tolist() == [[0], [5]]
