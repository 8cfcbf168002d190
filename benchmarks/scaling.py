"""Edges a second and peak memory of every contender, over graph sizes and over EventStoryLine batches."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch
from contenders import OWN, STOCK, Arena, complete_graph
from harness import RESULTS, arguments, hardware, interleave, matmul_job, peak_bytes
from matplotlib.figure import Figure

from eig.datasets import EventStoryLine
from eig.errors import first_line
from eig.storage import cache_root, write_json

PASSES = {"forward": False, "with_backward": True}
Row = dict[str, Any]


def measure(arena: Arena, names: list[str], skipped: dict[str, str]) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for name in names:
        if obstacle := arena.obstacle(name) or skipped.get(name):
            rows[name] = {"skipped": obstacle}
            continue
        try:
            arena.check(name)
            if name.endswith("compiled"):
                arena.run(name, backward=True)  # compiling is not timed
            rows[name] = {}
        except RuntimeError as error:
            if name in OWN:
                raise
            rows[name] = {"skipped": f"failed: {first_line(error)}"}
    for label, backward in PASSES.items():
        jobs = {name: partial(arena.run, name, backward) for name in names if "skipped" not in rows[name]}
        memory = {name: peak_bytes(job, arena.device) for name, job in jobs.items()}
        for name, took in interleave(jobs, arena.device, rounds=25, budget=1).items():
            rows[name][label] = {
                "seconds": float(f"{took:.4g}"),
                "edges_per_second": round(arena.edges / took),
                "peak_mib": round(memory[name] / 2**20, 1),
            }
    return rows


def too_slow(earlier: Row | None, arena: Arena, limit: float) -> dict[str, str]:
    """The contenders whose pass would outlast ``limit``, going by the size before."""
    skipped = {}
    for name, row in (earlier["contenders"] if earlier else {}).items():
        assert earlier
        growth = (len(arena.x) / earlier["nodes"]) ** 2 if name == "masked_sdpa" else arena.flops / earlier["flops"]
        if "skipped" in row:
            skipped[name] = row["skipped"]
        elif name != "structured" and row["with_backward"]["seconds"] * growth > limit:
            skipped[name] = f"a pass would take over {limit:g} s"
    return skipped


def plot(result: Row, path: Path) -> None:
    widths = sorted({row["channels"] for row in result["rows"]})
    figure = Figure(figsize=(11, 3.8 * len(widths)), layout="constrained")
    figure.suptitle(f"One layer, forward and backward, {result['precision']}: {result['hardware']['device']}")
    for channels, (speed, memory) in zip(widths, figure.subplots(len(widths), 2, squeeze=False), strict=True):
        rows = [row for row in result["rows"] if row["channels"] == channels and "events" in row]
        for colour, name in enumerate(OWN + STOCK):
            ran = [row for row in rows if "with_backward" in row["contenders"].get(name, {})]
            for axes, key in ((speed, "edges_per_second"), (memory, "peak_mib")) if ran else ():
                values = [row["contenders"][name]["with_backward"][key] for row in ran]
                axes.loglog([row["events"] for row in ran], values, f"C{colour}.-", label=name)
        limits = [row["edges"] * result["matmul_flops_per_second"] / row["flops"] for row in rows]
        speed.loglog([row["events"] for row in rows], limits, "k:", label="at the matmul rate")
        speed.set(xlabel="events", ylabel="edges a second", title=f"{channels} channels")
        memory.set(xlabel="events", ylabel="peak MiB", title=f"{channels} channels")
        speed.legend(fontsize=7)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--events", type=int, nargs="*", default=[10, 20, 50, 100, 200, 400])
    parser.add_argument("--channels", type=int, nargs="+", default=[256, 1536])
    parser.add_argument("--batches", type=int, nargs="*", default=[2, 16], help="documents in a corpus batch")
    parser.add_argument("--contenders", nargs="+", default=[*OWN, *STOCK], choices=OWN + STOCK)
    parser.add_argument("--bf16", action="store_true", help="under autocast")
    parser.add_argument("--max-seconds", type=float, default=60, help="skip a pass that would take longer")
    parser.add_argument("--out", type=Path, help="the JSON file; the plot goes beside it")
    options = parser.parse_args()
    device, precision = options.device, "bf16" if options.bf16 else "fp32"
    out = options.out or RESULTS / f"scaling-{device.type}-{precision}.json"
    matmul, flops = matmul_job(device, torch.bfloat16 if options.bf16 else torch.float32)
    rate = flops / interleave({"matmul": matmul}, device)["matmul"]
    result: Row = {
        "hardware": hardware(device),
        "precision": precision,
        "matmul_flops_per_second": round(rate),
        "rows": [],
    }
    cases = [({"events": events}, [complete_graph(events)]) for events in options.events]
    if options.batches:
        corpus = EventStoryLine(cache_root() / "corpora", e1=False)
        order = torch.randperm(len(corpus), generator=torch.Generator().manual_seed(0))
        cases += [({"documents": size}, list(corpus[order[:size]])) for size in options.batches]
    for channels in options.channels:
        torch.compiler.reset()
        earlier = None
        for case, graphs in cases:
            arena = Arena(graphs, channels, device, options.bf16)
            skipped = too_slow(earlier, arena, options.max_seconds) if "events" in case else {}
            earlier = {
                **case,
                "channels": channels,
                "nodes": len(arena.x),
                "edges": arena.edges,
                "flops": arena.flops,
            }
            earlier["contenders"] = measure(arena, options.contenders, skipped)
            result["rows"].append(earlier)
            write_json(out, result)
            times = {name: row.get("with_backward", {}).get("seconds") for name, row in earlier["contenders"].items()}
            print(case, channels, times, file=sys.stderr, flush=True)
    if options.events:
        plot(result, out.with_suffix(".png"))


if __name__ == "__main__":
    main()
