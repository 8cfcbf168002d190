"""Training under the manual's torchrun command, with two nodes of one process on loopback."""

import json
import os
import socket
import subprocess
import sys

import pytest
import torch
import yaml

from eig.io import write
from eig.training import train
from eig.training.loop import _Module
from tests.builders import toy_corpus
from tests.manual import commands

# Runs the command line, and keeps the gradients that each step is about to use.
SCRIPT = """
import os, sys, torch
from eig.cli import main
from eig.training.loop import _Module
from tests.eig.training.test_processes import gradients_of
steps = []
def keep(module, optimizer):
    steps.append(gradients_of(module))
    torch.save(steps, f"{sys.argv[1]}-{os.environ['RANK']}.pt")
_Module.on_before_optimizer_step = keep
main(sys.argv[2:])
"""


def gradients_of(module):
    return {name: torch.zeros_like(w) if w.grad is None else w.grad.clone() for name, w in module.named_parameters()}


@pytest.fixture(scope="module")
def runs(toy_config, tmp_path_factory, pytestconfig):
    """Two processes with two documents each, and one with four. The last step has two, and dev has three."""
    folder = tmp_path_factory.mktemp("ddp")
    write(toy_corpus(13), folder / "toy.jsonl")
    config = toy_config | {"data": {"source": str(folder / "toy.jsonl")}, "model": {"width": 16, "dropout": 0}}
    config["training"] = {"epochs": 1, "accelerator": "cpu"}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    (folder / "script.py").write_text(SCRIPT)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        places = {"$HEAD": "127.0.0.1", "29500": str(probe.getsockname()[1]), "per-node=8": "per-node=1"}
    launcher = next(each for each in commands("docs/scale.md") if "--nnodes" in each).partition(" -m eig")[0]
    for old, new in places.items():
        launcher = launcher.replace(old, new)
    command = [folder / "script.py", folder / "steps", "train", folder / "config.yaml", "training.batch_size=2"]
    nodes = [
        subprocess.Popen(
            [
                sys.executable,
                "-m",
                "torch.distributed.run",
                *launcher.replace("$NODE", node).split()[1:],
                *command,
                "--out",
                folder / "two",
            ],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": str(pytestconfig.rootpath)},
        )
        for node in "01"
    ]
    printed = "".join(node.communicate(timeout=600)[0] for node in nodes)
    assert [node.returncode for node in nodes] == [0, 0]
    steps = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_Module, "on_before_optimizer_step", lambda module, _: steps.append(gradients_of(module)))
        one = train(config, folder / "one", ["training.batch_size=4"])
    # In torch 2.8, Gloo greets on standard output.
    return (
        one,
        json.loads(printed[printed.index("{") : printed.rindex("}") + 1]),
        steps,
        [torch.load(folder / f"steps-{rank}.pt") for rank in (0, 1)],
    )


def test_two_processes_have_the_gradients_of_one(runs):
    _, _, alone, ranks = runs
    assert len(alone) == 3
    for steps in ranks:
        torch.testing.assert_close(steps, alone, atol=1e-3, rtol=1e-2)
        torch.testing.assert_close(steps[0], alone[0], atol=1e-5, rtol=1e-4)


def test_dev_counts_each_document_once(runs):
    one, two, _, _ = runs
    assert (two["dev_f1"], two["all"]) == (pytest.approx(one["dev_f1"]), pytest.approx(one["all"]))
    assert 0 < one["dev_f1"] < 1
