"""Seconds for one layer's forward and backward pass on one complete graph, projections included."""

import json
import sys
from functools import partial

from contenders import Arena, complete_graph
from harness import arguments, hardware, interleave, matmul_job

NAMES = ("structured", "sparse", "transformer_conv", "masked_sdpa")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--events", type=int, default=100)
    parser.add_argument("--channels", type=int, default=256)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    arena = Arena([complete_graph(options.events)], options.channels, options.device)
    jobs = {}
    for name in NAMES:
        if obstacle := arena.obstacle(name):
            print(f"{name} is skipped: {obstacle}", file=sys.stderr)
        else:
            arena.check(name)
            jobs[name] = partial(arena.run, name, backward=True)
    jobs["matmul"], matmul_flops = matmul_job(options.device)
    times = interleave(jobs, options.device, budget=6)
    if options.json:
        print(json.dumps({name: times.get(name) for name in NAMES}))
        return
    limit = matmul_flops / times.pop("matmul")
    print(f"{hardware(options.device)['device']}: {limit / 1e9:.0f} GFLOP/s in a matrix product")
    for name, took in times.items():
        print(f"{name:17} {took * 1e3:10.2f} ms {arena.flops / took / limit:7.1%} of that rate")


if __name__ == "__main__":
    main()
