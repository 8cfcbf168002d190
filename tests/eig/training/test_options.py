import json

import pytest
import torch

from eig import InputError
from eig.io import read, write
from eig.models import Linker
from eig.training import train
from eig.training.causal_config import CausalRun
from eig.training.causal_task import CausalTask
from eig.training.chains import with_predicted_chains, write_chains
from tests.builders import marked, toy_corpus


def test_the_papers_grid_has_72_distinct_configs(toy_config):
    variants = [variant for _, variant in CausalRun.model_validate(toy_config | {"grid": "paper"}).grid_points()]
    assert len({(each.model.dropout, each.loss.tau, each.loss.beta, each.loss.centrality) for each in variants}) == 72
    assert {each.model.width for each in variants} == {32}


def test_a_grid_keeps_the_point_that_is_best_on_dev(toy_config, toy_run, tmp_path):
    metrics = train(toy_config, tmp_path, ["grid={training.learning_rate: [1.0e-7, 0.01], training.epochs: [16]}"])
    alone = json.loads((toy_run / "metrics.json").read_text())
    assert (metrics["chosen"]["training.learning_rate"], metrics["all"]) == (0.01, alone["all"])
    assert metrics["grid"][0]["dev_f1"] < metrics["grid"][1]["dev_f1"] == alone["dev_f1"]
    assert torch.equal(Linker.load(tmp_path).cheer.widen.weight, Linker.load(toy_run).cheer.widen.weight)


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("{loss.tau: [1, -1]}", "tau"),
        ("{model.depth: [1]}", "depth: unknown key"),
        ("{data.folds: [2]}", "'data.folds'"),
    ],
)
def test_a_bad_grid_is_refused_before_any_training(toy_config, tmp_path, grid, message):
    with pytest.raises(InputError, match=f"grid.*{message}"):
        train(toy_config, tmp_path / "run", [f"grid={grid}"])
    assert not (tmp_path / "run").exists()


def test_extra_documents_are_trained_on_once_an_epoch_and_never_scored(toy_config, tmp_path, monkeypatch):
    write([each.replace(id=f"x{each.id}", topic="t5") for each in toy_corpus(5)], tmp_path / "extra.jsonl")
    seen, loss = [], CausalTask.loss

    def watched(task, batch):
        seen.extend(task.examples.documents[at].id for at in batch)
        return loss(task, batch)

    monkeypatch.setattr(CausalTask, "loss", watched)
    train(toy_config, tmp_path / "run", [f"data.extra=[{tmp_path / 'extra.jsonl'}]", "training.epochs=1"])
    assert (len(seen), len(set(seen)), sum(name.startswith("x") for name in seen)) == (37, 37, 5)
    assert not any(each.id.startswith("x") for each in read(tmp_path / "run" / "predictions.jsonl"))


def test_keep_last_ignores_a_better_epoch(toy_config, tmp_path, monkeypatch):
    weights = []
    monkeypatch.setattr(
        CausalTask,
        "dev_score",
        lambda task: weights.append(task.linker.cheer.widen.weight.cpu().clone()) or -len(weights),
    )
    train(toy_config, tmp_path, ["training.keep=last", "training.epochs=2"])
    assert [torch.equal(Linker.load(tmp_path).cheer.widen.weight, each) for each in weights] == [False, True]


def test_the_baseline_without_text_scores_any_words_alike(toy_config, toy_models, tmp_path):
    from eig import Pipeline

    train(toy_config, tmp_path, ["model.reads_text=false", "encoder.attention=[1]", "training.epochs=1"])
    pipeline = Pipeline.load(**toy_models | {"model": tmp_path})
    texts = ("The [storm|a] caused the [flood|b].", "The [vote|a] and the [rain|b].")
    assert len({pipeline(marked(text), threshold=0)[0].links[0].score for text in texts}) == 1


def test_a_chains_file_holds_chains_and_no_text(tmp_path):
    documents = [marked("[rain|r] [flood] [hail]", id="a"), marked("[storm|r] [fire]", id="b")]
    write_chains(documents, path := tmp_path / "a.chains")
    found = [[event.chain for event in each.events] for each in with_predicted_chains(documents, str(path))]
    assert (found, "rain" in path.read_text()) == ([["c0", "c1", "c2"], ["c0", "c3"]], False)
    with pytest.raises(InputError, match="lacks events of the document 'a'"):
        with_predicted_chains([marked("The [rain]", id="a")], str(path))
