"""The README's examples on the shipped models, and the example files."""

import json
import re
import runpy
import shlex
import subprocess
import sys

import pytest
import yaml

from coref.inferences.fine_tuning import GeneratorRun
from coref.training.config import CorefRun
from eig import Pipeline
from eig.io import read
from eig.story import story_graph, why
from eig.training.causal_config import CausalRun
from eig.training.detection import DetectorRun
from tests.builders import arrows, marked
from tests.manual import blocks


@pytest.fixture(autouse=True)
def _in_the_checkout(pytestconfig, monkeypatch):
    monkeypatch.chdir(pytestconfig.rootpath)


@pytest.fixture(scope="module")
def shipped():
    return Pipeline.load()


def test_the_readmes_first_command(eig, tmp_path):
    command = blocks("README.md", "sh")[0].rpartition(".venv/bin/eig ")[2]
    assert eig(*shlex.split(command.replace("report.html", str(tmp_path / "report.html")))).status == 0
    data = json.loads(re.search(r'application/json">(.*?)</script>', (tmp_path / "report.html").read_text())[1])
    assert [[data["documents"][at]["id"][:5] for at in story] for story in data["stories"]] == [
        ["storm"] * 3,
        ["crash"] * 2,
    ]
    assert max(edge["support"] for edge in data["edges"]) >= 2


def test_the_shipped_models_tell_the_story(shipped):
    documents = shipped(read("examples/articles"))
    assert ("fire", "destroyed") in arrows(documents[0])
    answer = why(story_graph(documents), "blackout")[0]
    assert any("storm" in path.labels[0].lower() for path in answer.causes)
    assert any("protest" in path.labels[1] for path in answer.effects)


def test_marked_events_without_chains(shipped):
    assert {("earthquake", "killing"), ("landslide", "blocked")} <= arrows(shipped(read("examples/marked.jsonl"))[0])
    assert len(shipped(marked("Prices [rose] because of the [drought]."), threshold=0)[0].links) == 1


def test_explanations_from_the_shipped_models(shipped):
    texts = ["An earthquake hit Lima, killing nine people.", "Nine people died in Lima after an earthquake."]
    first, second = shipped(texts, explain=True)
    assert first.links
    assert all(link.attended for link in first.links)
    match = next(event.inference_match for event in second.events if event.text == "earthquake")
    assert (match.document, len(match.own.before), len(match.own.after)) == ("doc-1", 5, 5)


def test_the_example_edge_functions():
    cued = runpy.run_path("examples/causal_edges.py")["cued_pairs"]
    assert list(cued(marked("[a] and [b] because [c]"))) == [(1, 1, 2), (2, 1, 2)]
    shared = runpy.run_path("examples/coref_edges.py")["shared_numbers"]
    assert shared([marked("12 [died]"), marked("3 [fled]"), marked("[killed] 12")]) == [(0, 2), (2, 0)]


def test_the_custom_corpus(capsys):
    runpy.run_path("datasets/custom/incidents.py", run_name="__main__")
    assert capsys.readouterr().out.endswith("[0, 1, 0]\n")


def test_every_config_is_valid(pytestconfig):
    kinds = {"causal": CausalRun, "detector": DetectorRun, "coreference": CorefRun, "generator": GeneratorRun}
    configs = [
        yaml.safe_load(path.read_text()) for path in (pytestconfig.rootpath / "benchmarks/configs").glob("*.yaml")
    ]
    assert {kinds[config.get("task", "causal")].model_validate(config).task for config in configs} == set(kinds)


def test_the_layer_benchmark_reports_every_contender():
    command = [sys.executable, "benchmarks/layer.py", "--events", "6", "--channels", "16", "--json"]
    times = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    assert list(times) == ["structured", "sparse", "transformer_conv", "masked_sdpa"]


@pytest.mark.slow
def test_the_papers_recipe_trains_real_bert(eig, tmp_path):
    from eig.io import write
    from tests.builders import toy_corpus

    write(toy_corpus(10), tmp_path / "toy.jsonl")
    data = f"data={{source: {tmp_path / 'toy.jsonl'}}}"
    outcome = eig("train", "benchmarks/configs/esl-paper.yaml", data, "training.epochs=2", "--out", tmp_path / "run")
    assert json.loads(outcome.out)["all"]["recall"] > 0
