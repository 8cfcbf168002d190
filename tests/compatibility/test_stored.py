"""Files that version 1 of each format wrote. They must always load, so never write them again: add a new folder."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from coref.inferences import add_inferences
from coref.inferences.local import load_adapted
from eig import Pipeline
from eig.io import read
from eig.models.folder import trained_weights
from eig.streaming import WorkFolder
from eig.training import train
from eig.training.chains import with_predicted_chains


@pytest.fixture(autouse=True)
def _among_the_stored_files(tmp_path, monkeypatch):
    """Stored settings name folders by their full paths, for which ``@HERE@`` stands."""
    shutil.copytree(Path(__file__).parent / "stored" / "version-1", tmp_path, dirs_exist_ok=True)
    for path in (*tmp_path.rglob("model.json"), *tmp_path.rglob("run.json")):
        path.write_text(path.read_text().replace("@HERE@", tmp_path.as_posix()))
    monkeypatch.chdir(tmp_path)


def assert_same(found, wanted):
    assert [(each.id, each.events) for each in found] == [(each.id, each.events) for each in wanted]
    scores = [
        {(each.id, link.source, link.target): link.score for each in own for link in each.links}
        for own in (found, wanted)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=5e-3)
    assert scores[0]


def pipeline():
    return Pipeline.load("run", coref_model="coreference", detector="detector")


def test_a_document_with_every_field():
    (document,) = read("document.jsonl")
    assert json.loads(document.model_dump_json()) == json.loads(Path("document.jsonl").read_text())


def test_model_folders_predict_as_they_did():
    wanted = list(read("predicted.jsonl"))
    assert_same(pipeline()([each.replace(events=None, relations=None) for each in wanted], threshold=0), wanted)


def test_a_work_folder_keeps_its_documents_and_takes_more():
    with WorkFolder("work") as work:
        work.add({"id": "new", "topic": "other", "text": "The storm came."})
        *kept, new = pipeline().stream(work, threshold=0)
    assert_same(kept, list(read("predicted.jsonl")))
    assert new.id == "new"


def test_a_finished_run_gives_its_metrics():
    assert train("run.yaml", "run") == json.loads(Path("run/metrics.json").read_text())


def test_an_unfinished_run_goes_on_from_its_checkpoint(caplog):
    wanted = list(read("run/predictions.jsonl"))
    Path("run/metrics.json").unlink()
    with caplog.at_level("INFO"):
        train("run.yaml", "run")
    assert "epoch" not in caplog.text
    assert_same(list(read("run/predictions.jsonl")), wanted)


def test_a_chains_file():
    (document,) = with_predicted_chains(list(read("document.jsonl")), "document.chains")
    assert [event.chain for event in document.events] == ["c0", "c1"]


@pytest.mark.parametrize("name", ["inferences.jsonl", "inferences.txt"])
def test_inference_files(name):
    (document,) = read("document.jsonl")
    assert add_inferences([document], f"file:{name}")[0].events[1].inferences.before == ["A tree fell."]


def test_a_generator_has_its_adapter():
    stored = {name: weight.float() for name, weight in load_file("generator/model.safetensors").items()}
    torch.testing.assert_close(trained_weights(load_adapted("generator")[0].cpu()), stored)
