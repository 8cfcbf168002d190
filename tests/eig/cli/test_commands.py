import io
import json
import subprocess
import sys

import pytest
import yaml

from eig import Document
from eig.io import read, write
from tests.builders import arrows, marked

TEXT = "The storm caused the flood. The vote and the rain. The fire and the delay."


@pytest.fixture
def models(toy_models):
    return [part for name, folder in toy_models.items() for part in (f"--{name.replace('_', '-')}", folder)]


@pytest.fixture
def config_file(toy_config, tmp_path):
    (tmp_path / "toy.yaml").write_text(yaml.safe_dump(toy_config))
    return tmp_path / "toy.yaml"


def test_help_does_not_import_torch():
    found = subprocess.run([sys.executable, "-X", "importtime", "-m", "eig", "--help"], capture_output=True, text=True)
    assert (found.returncode, "predict" in found.stdout, "torch" in found.stderr) == (0, True, False)


@pytest.mark.parametrize("given", [TEXT, json.dumps({"text": TEXT})])
def test_standard_input_to_a_pipe(eig, models, monkeypatch, given):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    assert arrows(Document.model_validate_json(eig("predict", "-", *models).out)) == {("storm", "flood")}


def test_a_table_shows_text_as_it_is(eig, tmp_path):
    write([marked("[storm] \x1b ran [flood]", [(1, 2)], id="[bold]a")], tmp_path / "a.jsonl")
    out = eig("convert", tmp_path / "a.jsonl", "--format", "table").out
    assert ("[bold]a" in out, "storm ran flood" in out, "\x1b" in out) == (True, True, False)


def test_an_unreadable_file_in_a_folder_is_named_and_the_rest_are_processed(eig, models, tmp_path):
    (tmp_path / "good.txt").write_text(TEXT)
    (tmp_path / "bad.txt").write_bytes("café".encode("cp1252"))
    for _ in range(2):  # the second run must not read the first one's output
        outcome = eig("predict", tmp_path, "--out", tmp_path / "out.jsonl", *models)
        assert (outcome.status, "bad.txt:1" in outcome.err, "--encoding" in outcome.err) == (2, True, True)
        assert [each.id for each in read(tmp_path / "out.jsonl")] == ["good"]


def test_bad_input_leaves_no_output(eig, models, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "fine"}\n{"text": ')
    eig("predict", tmp_path / "a.jsonl", "--out", tmp_path / "out.jsonl", *models).fails_with("a.jsonl:2")
    eig("predict", tmp_path / "missing.txt").fails_with("missing.txt")
    eig("predict", tmp_path / "a.jsonl", "--out", tmp_path / "out.xlsx").fails_with("out.xlsx", "--format")
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.widht=3", "toy.yaml: model.widht: unknown key"),
        ("training.epochs=0", "training.epochs"),
        ("epochs", "key=value"),
        ("data.dev_topics=[t9]", "no document has the topic 't9'"),
        ("graph.edge_types=[E7]", "unknown edge type 'E7'"),
        ("encoder.name=./no/such/model", "cannot load"),
        ("task=coreference", "eig coref train"),
        ("seed=[", "broken YAML"),
    ],
)
def test_a_bad_config_leaves_no_run(eig, config_file, tmp_path, override, message):
    eig("train", config_file, override, "--out", tmp_path / "run").fails_with(message)
    assert not (tmp_path / "run").exists()


def test_train_then_score(eig, config_file, toy_file, tmp_path):
    metrics = json.loads(eig("train", config_file, "training.epochs=1", "--out", tmp_path / "run").out)
    outcome = eig("score", toy_file, tmp_path / "run" / "predictions.jsonl", "--json")
    assert json.loads(outcome.out) == {scope: metrics[scope] for scope in ("intra", "inter", "all")}
    assert "only 8 of 48 gold documents" in outcome.err


def test_score_without_gold_relations(eig, tmp_path):
    write([marked("[a] [b]")], tmp_path / "a.jsonl")
    eig("score", tmp_path / "a.jsonl", tmp_path / "a.jsonl").fails_with("a.jsonl", "no causal relations")


def test_a_failed_download(eig, tmp_path, monkeypatch):
    monkeypatch.setenv("EIG_MIRROR", str(tmp_path))
    monkeypatch.setenv("EIG_CACHE", str(tmp_path / "cache"))
    eig("convert", "ctb", "--out", tmp_path / "ctb.jsonl").fails_with("Causal-TimeBank", "download failed")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_corpus_by_name(eig, mirror, tmp_path):
    assert eig("convert", "ctb", "--out", tmp_path / "links.csv").status == 0
    assert len((tmp_path / "links.csv").read_text().splitlines()) == 1 + 318


def test_brat_can_be_trained_on(eig, config_file, toy_file, tmp_path):
    eig("convert", toy_file, "--out", tmp_path / "brat", "--format", "brat")
    outcome = eig("train", config_file, f"data={{source: {tmp_path / 'brat'}}}", "--out", tmp_path / "run")
    assert json.loads(outcome.out)["all"]["f1"] > 0.9


def test_why(eig, tmp_path):
    write([marked("Heavy [rain] [flooded] the town.", [(1, 2)], id="a")], tmp_path / "a.jsonl")
    assert "What led to it\n    1.00  rain: Heavy rain" in eig("why", tmp_path / "a.jsonl", "floods").out
    (answer,) = json.loads(eig("why", tmp_path / "a.jsonl", "rain", "--json").out)
    assert answer["effects"][0]["evidence"][0]["sentences"] == ["Heavy rain flooded the town."]


def test_compare_trains_each_set_with_each_seed(eig, config_file, tmp_path):
    arguments = [
        "compare",
        config_file,
        "training.epochs=1",
        "--edges",
        "E1",
        "--edges",
        "E1,temporal",
        "--seeds",
        2,
        "--out",
        tmp_path / "c",
    ]
    first, second = json.loads(eig(*arguments, "--json").out)
    runs = [
        json.loads((tmp_path / "c" / "E1+temporal" / f"seed-{seed}" / "metrics.json").read_text()) for seed in (0, 1)
    ]
    assert second["scores"] == [run["all"]["f1"] for run in runs]
    assert second["gain"] == pytest.approx(second["f1"] - first["f1"])
    assert (set(second["edge_weights"]), second["gold_inputs"][-1]) == ({"E1", "temporal"}, "temporal edges")
    assert "±" in eig(*arguments).out
