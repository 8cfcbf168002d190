"""Every command and snippet of the manual. Training commands get toy corpora, a tiny encoder and one epoch."""

import argparse
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest
import yaml

from eig.datasets import sources
from eig.training import causal_config
from tests.builders import toy_corpus, with_inferences
from tests.manual import PAGES, ROOT, blocks, commands

ELSEWHERE = {
    "python3 -m venv": ".ci/run and test_examples.py",
    "torchrun": "eig/training/test_processes.py",
    "ray start": "eig/streaming/test_ray_engine.py",
    "eig predict examples/articles --engine ray": "eig/streaming/test_ray_engine.py",
    "python -m tests.compatibility": "it rewrites a file of the tests",
}


def own_commands(page, program):
    return [each for each in commands(page) if each.startswith(program) and not each.startswith(tuple(ELSEWHERE))]


@pytest.fixture
def stand_ins(tmp_path, monkeypatch, tiny_encoder, tiny_t5):
    """A working folder like the clone's."""
    corpus = [each.replace(topic=str(at // 2 + 1)) for at, each in enumerate(with_inferences(toy_corpus(90)))]
    for name, documents in {"esl": corpus[40:], "ctb": corpus[60:], "ecb": corpus, "ecb-test": corpus[-4:]}.items():
        monkeypatch.setitem(sources.CORPORA, name, documents.copy)
    monkeypatch.setattr(causal_config, "PAPER_GRID", {"loss.tau": [0, 2]})
    (configs := tmp_path / "benchmarks" / "configs").mkdir(parents=True)
    for path in (ROOT / "benchmarks" / "configs").glob("*.yaml"):
        config = yaml.safe_load(path.read_text())
        config["training"] |= {"epochs": 1, "batch_size": 64}
        if config.get("task") == "generator":
            config |= {"examples": {"written": 1}, "model": {"base": tiny_t5}}
        else:
            config["encoder"] = tiny_encoder
            config["data"] |= {"subgroups": 0, "dev_topics": [2]} if config.get("task") == "coreference" else {}
            config["data"] |= (
                {} if "task" in config else {"chains": "gold", "extra": [], "folds": 3, "dev_topics": [37]}
            )
        (configs / path.name).write_text(yaml.safe_dump(config | ({"seeds": 2} if "seeds" in config else {})))
    for name in ("examples", "eig"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    return configs


def test_no_command_is_left_out():
    known = ("eig ", "python benchmarks/", *ELSEWHERE)
    assert [each for page in PAGES for each in commands(page) if not each.startswith(known)] == []


@pytest.mark.parametrize("page", [page for page in PAGES if own_commands(page, "eig ")])
def test_commands(page, eig, stand_ins):
    for number, command in enumerate(own_commands(page, "eig ")):
        outcome = eig(*shlex.split(command.replace("DIR", f"run-{number}"))[1:])
        assert outcome.status == 0, (command, outcome.err)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_snippets(page, mirror, stand_ins, capsys):
    scope = {}
    for snippet in blocks(page, "python"):
        exec(snippet, scope)
    assert capsys.readouterr().out


@pytest.fixture
def benchmark(monkeypatch, tmp_path):
    """Runs a script in this process, with its results sent to a scratch folder."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    import harness

    monkeypatch.setattr(harness, "RESULTS", tmp_path)
    monkeypatch.setattr(harness, "CONFIGS", tmp_path / "benchmarks" / "configs")

    def run(command):
        monkeypatch.setattr(sys, "argv", shlex.split(command)[1:])
        runpy.run_path(str(ROOT / sys.argv[0]), run_name="__main__")

    yield run
    for path in (ROOT / "benchmarks").glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.mark.parametrize("command", sorted({each for page in PAGES for each in own_commands(page, "python ")}))
def test_benchmarks_start_with_these_arguments(command, benchmark, monkeypatch):
    """In full they take from minutes to hours."""
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise StopIteration(parse(parser))

    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    with pytest.raises(StopIteration):
        benchmark(command)


def test_every_row_of_the_tables_trains_and_is_written(benchmark, stand_ins):
    (page := Path("page.md")).write_text((ROOT / "docs" / "reproduction.md").read_text())
    for path in (ROOT / "benchmarks" / "results").glob("*.json"):
        Path(path.name).write_bytes(path.read_bytes())
    benchmark("python benchmarks/reproduce.py --seeds 1 --page page.md")
    rows, committed = (
        re.findall(r"^\| ([^|]+)\|(.*)", each.read_text(), re.MULTILINE)
        for each in (page, ROOT / "docs" / "reproduction.md")
    )
    assert [name for name, _ in rows] == [name for name, _ in committed]
    assert rows != committed


def test_the_tables_in_the_manual_are_those_of_the_results(benchmark):
    (page := Path(sys.modules["harness"].RESULTS, "page.md")).write_text(
        (ROOT / "docs" / "reproduction.md").read_text()
    )
    sys.modules["harness"].RESULTS = ROOT / "benchmarks" / "results"
    benchmark(f"python benchmarks/reproduce.py --tables-only --page {page}")
    assert page.read_text() == (ROOT / "docs" / "reproduction.md").read_text()
