import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from eig import InputError, Pipeline
from eig.io import read, write
from eig.streaming import RayEngine, phases, ray_engine
from eig.streaming.ledger import Ledger
from tests.builders import raw_corpus
from tests.manual import commands


def workers():
    """Among this process's own children."""
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if "_Actor" in " ".join(child.cmdline()) else []
    return found


def test_two_workers_give_one_processs_result_though_one_is_killed(
    eig, toy_models, model_options, tmp_path, monkeypatch
):
    monkeypatch.setattr(phases, "CHARACTERS_PER_TASK", 300)
    documents, record, alive = raw_corpus(120), Ledger.record, []
    write(documents, tmp_path / "in.jsonl")
    wanted = Pipeline.load(**toy_models)(documents, threshold=0)

    def kill_a_worker(self, results, phase):
        if not alive:
            alive.extend(workers())
            os.kill(alive[0].pid, signal.SIGKILL)
        return record(self, results, phase)

    monkeypatch.setattr(Ledger, "record", kill_a_worker)
    options = ["--engine", "ray", "--workers", 2, "--threshold", 0, "--out", tmp_path / "out.jsonl"]
    outcome = eig("predict", tmp_path / "in.jsonl", *model_options, *options)
    assert (outcome.status, outcome.out, len(alive)) == (0, "", 2), outcome.err
    for found, own in zip(read(tmp_path / "out.jsonl"), wanted, strict=True):
        assert (found.id, found.events) == (own.id, own.events)
        scores = [{(link.source, link.target): link.score for link in each.links} for each in (found, own)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-3)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The address of a head node that the manual's command started, kept to loopback."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    for name, value in ray_engine._LOCAL_ONLY.items():
        monkeypatch.setenv(name, value)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = next(each for each in commands("docs/scale.md") if each.startswith("ray start --head")).split()[1:]
    options = [f"--port={port}", "--num-cpus=1", "--include-dashboard=false", "--block"]
    head = subprocess.Popen(
        [sys.executable, "-m", "ray.scripts.scripts", *start, *options],
        env=os.environ | {"HOME": str(tmp_path), "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    assert any("Ray runtime started" in line for line in head.stdout)
    yield f"127.0.0.1:{port}"
    os.killpg(head.pid, signal.SIGKILL)
    head.wait()


def test_a_cluster_at_an_address_gives_plain_errors(cluster, tmp_path):
    def load():
        raise InputError("document 'a' is too long")

    with RayEngine(cluster).connected():
        with pytest.raises(InputError, match=r"^document 'a' is too long$"):
            list(RayEngine(workers=1).map(load, [[[]]], tmp_path / "tasks"))
        with pytest.raises(InputError, match="needs 99 GPUs"):
            list(RayEngine(gpus=99).map(load, [[[]]], tmp_path / "tasks"))


def test_ray_options_need_the_engine(eig):
    eig("predict", "-", "--workers", 3).fails_with("--workers is only for --engine ray")
