"""Kills, a full disk, a shared cache and a missing network, each in a real process."""

import os
import random
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

import pytest
import yaml

from eig.io import write
from tests.builders import raw_corpus, toy_corpus
from tests.children import Child
from tests.serving import serving


@pytest.fixture(params=["train", "predict", "infer"])
def job(request, tmp_path, toy_config, model_options, tiny_t5):
    """A command, and a function that reads its result from the folder where it ran."""
    write(toy_corpus(12), tmp_path / "marked.jsonl")
    if request.param == "train":
        data = {"source": str(tmp_path / "marked.jsonl"), "protocol": "shared-topics", "folds": 3}
        (tmp_path / "c.yaml").write_text(yaml.safe_dump(toy_config | {"data": data, "training": {"epochs": 2}}))
        return ["train", tmp_path / "c.yaml"], lambda out: [
            (out / name).read_text() for name in ("predictions.jsonl", "model/model.json")
        ]
    if request.param == "predict":
        write(raw_corpus(30), tmp_path / "raw.jsonl")
        return ["predict", tmp_path / "raw.jsonl", *model_options], lambda out: out.read_text()
    return ["coref", "infer", tmp_path / "marked.jsonl", "--generator", f"comet:{tiny_t5}"], lambda out: out.read_text()


def start(command, folder, **faults):
    return Child(*command, "--out", folder / "out.jsonl", **{"cache": folder / "cache", **faults})


def whole_result(job, tmp_path):
    command, result = job
    outcome = start(command, tmp_path / "whole").outcome()
    assert outcome.status == 0, outcome
    return result(tmp_path / "whole" / "out.jsonl")


def test_killed_at_arbitrary_points_it_resumes_to_the_same_result(job, tmp_path):
    (command, result), wanted, chance = job, whole_result(job, tmp_path), random.Random(0)
    kills, out = 0, tmp_path / "cut" / "out.jsonl"
    while (outcome := start(command, tmp_path / "cut", killed_at=chance.randint(3, 7) + kills**2).outcome()).status:
        assert outcome.status == -signal.SIGKILL, outcome
        assert not out.is_file() or result(out) == wanted
        kills += 1
    assert kills >= 3
    assert result(out) == wanted


def test_a_full_disk_is_named_and_loses_nothing(job, tmp_path):
    command, result = job
    start(command, tmp_path / "full", file_bytes=10_000).outcome().fails_with(tmp_path / "full")
    assert start(command, tmp_path / "full").outcome().status == 0
    assert result(tmp_path / "full" / "out.jsonl") == whole_result(job, tmp_path)


@pytest.mark.parametrize("job", ["train", "infer"], indirect=True)
def test_two_runs_share_a_cold_cache(job, tmp_path):
    command, result = job
    children = [start(command, tmp_path / name, cache=tmp_path / "shared") for name in "ab"]
    assert [child.outcome().status for child in children] == [0, 0]
    assert result(tmp_path / "a" / "out.jsonl") == result(tmp_path / "b" / "out.jsonl") == whole_result(job, tmp_path)


@pytest.mark.parametrize("job", ["train"], indirect=True)
def test_a_damaged_checkpoint_is_named(eig, job, tmp_path):
    assert eig(*job[0], "--out", tmp_path / "run").status == 0
    checkpoint = tmp_path / "run" / "fold-3" / "training" / "last.ckpt"
    checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    for folder in (tmp_path / "run", tmp_path / "run" / "fold-3"):
        (folder / "metrics.json").unlink()
    eig(*job[0], "--out", tmp_path / "run").fails_with(checkpoint, "damaged")


def test_with_warm_caches_the_shipped_models_need_no_network(eig, pytestconfig):
    command = ["predict", pytestconfig.rootpath / "examples" / "marked.jsonl"]
    online, offline = eig(*command), Child(*command, offline=True).outcome()
    assert (offline.status, len(offline.out.splitlines())) == (0, len(online.out.splitlines())), offline


def test_a_missing_network_is_named(toy_config, tmp_path):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(toy_config | {"encoder": {"name": "nobody/not-cached"}}))
    outcome = Child("train", tmp_path / "c.yaml", "--out", tmp_path / "run", offline=True).outcome()
    outcome.fails_with("nobody/not-cached", "cannot load")


def test_an_unknown_model_name_is_named(tmp_path):
    class NoSuchModel(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_HEAD = do_GET

    code = "from eig.nn.hub import load_pretrained; load_pretrained('nobody/nothing')"
    with serving(NoSuchModel) as address:
        environment = os.environ | {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        failed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "InputError: nobody/nothing: cannot load" in failed.stderr
    assert "not a valid model identifier" in failed.stderr
