"""Time and memory of each phase of `eig predict` as the corpus grows, on generated text with tiny models."""

import argparse
import json
import logging
import multiprocessing
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
from generated import articles, tiny_models
from harness import RESULTS, hardware

from eig import Document, Pipeline
from eig.io import read, write
from eig.storage import write_json
from eig.streaming import WorkFolder


class Phases(logging.Handler):
    """Follows the phases by their log messages, and samples the process's memory."""

    def __init__(self) -> None:
        super().__init__()
        self.starts: dict[str, float] = {}
        self.peaks: dict[str, int] = {}
        self.begin("reading")
        threading.Thread(target=self._sample, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        self.begin(record.getMessage())

    def begin(self, name: str) -> None:
        self.peaks[name] = psutil.Process().memory_info().rss
        self.starts[name], self._current = time.perf_counter(), name

    def summary(self) -> dict[str, Any]:
        ends = [*list(self.starts.values())[1:], time.perf_counter()]
        return {
            name: {"seconds": round(end - start, 2), "peak_mib": self.peaks[name] >> 20}
            for (name, start), end in zip(self.starts.items(), ends, strict=True)
        }

    def _sample(self) -> None:
        while True:
            self.peaks[self._current] = max(self.peaks[self._current], psutil.Process().memory_info().rss)
            time.sleep(0.1)


def measure(count: int, models: dict[str, Path]) -> dict[str, Any]:
    pipeline = Pipeline.load(**models)
    with TemporaryDirectory() as name:
        folder = Path(name)
        write((Document(id=each.id, text=each.text) for each in articles(count)), folder / "in.jsonl")
        logger, phases = logging.getLogger("eig.streaming"), Phases()
        logger.addHandler(phases)
        logger.setLevel(logging.DEBUG)
        with WorkFolder(folder / "work") as work:
            work.add(read(folder / "in.jsonl"))
            results = pipeline.stream(work)
            phases.begin("writing")
            write(results, folder / "out.jsonl")
        summary = phases.summary()
        sizes = [(len(each.events or ()), len(each.links)) for each in read(folder / "out.jsonl")]
    return {
        "documents": len(sizes),
        "events": sum(n for n, _ in sizes),
        "links": sum(n for _, n in sizes),
        "phases": summary,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    options, models, rows = parser.parse_args(), tiny_models(Path("runs/tiny-models")), []
    for count in options.sizes:
        with multiprocessing.get_context("spawn").Pool(1) as pool:  # a fresh process, for a fair peak
            rows.append(pool.apply(measure, (count, models)))
        print(json.dumps(rows[-1]), flush=True)
        write_json(RESULTS / "corpus-scale.json", {"hardware": hardware(torch.device("cpu")), "rows": rows})


if __name__ == "__main__":
    main()
