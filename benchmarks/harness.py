"""Interleaved timing, peak memory, and the hardware's name."""

import argparse
import os
import platform
import random
import re
import time
from collections.abc import Callable, Mapping
from itertools import accumulate
from pathlib import Path
from statistics import median

import psutil
import torch
from torch_geometric import typing as pyg

RESULTS = Path(__file__).parent / "results"
CONFIGS = Path(__file__).parent / "configs"
Job = Callable[[], object]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--device", type=torch.device, default="cpu")
    return parser


def hardware(device: torch.device) -> dict[str, object]:
    if device.type == "cuda":
        name = torch.cuda.get_device_name(device)
    else:
        info = Path("/proc/cpuinfo")
        found = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
        name = f"{found[1] if found else platform.processor()}, {torch.get_num_threads()} of {os.cpu_count()} threads"
    return {"device": name, "torch": torch.__version__, "torch_scatter": pyg.WITH_TORCH_SCATTER}


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    return psutil.virtual_memory().available


def seconds(job: Job, device: torch.device, calls: int = 1) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    start = time.perf_counter()
    for _ in range(calls):
        job()
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return (time.perf_counter() - start) / calls


def interleave(jobs: Mapping[str, Job], device: torch.device, rounds: int = 9, budget: float = 3) -> dict[str, float]:
    """Each job's median seconds. Jobs take turns; one that has used up ``budget`` seconds sits the rest out.

    A first call warms up and sizes the turns. It is kept as the timing only if it alone is over the budget.
    """
    first = {name: seconds(job, device) for name, job in jobs.items()}
    times: dict[str, list[float]] = {name: [took] if took > budget else [] for name, took in first.items()}
    shuffler = random.Random(0)  # whoever follows a large job finds cold caches, so the order changes
    for _ in range(rounds):
        for name, job in shuffler.sample(list(jobs.items()), len(jobs)):
            if sum(times[name]) <= budget:
                times[name].append(seconds(job, device, max(1, int(0.02 / min([first[name], *times[name]])))))
    return {name: median(found) for name, found in times.items()}


def peak_bytes(job: Job, device: torch.device) -> int:
    """The most that PyTorch's allocator held during a call, above what it held before."""
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        before = torch.cuda.memory_allocated(device)
        job()
        return torch.cuda.max_memory_allocated(device) - before
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        job()
    events = sorted(profile.kineto_results.events(), key=lambda event: event.start_ns())
    return max(accumulate((event.nbytes() for event in events if event.name() == "[memory]"), initial=0))


def matmul_job(device: torch.device, dtype: torch.dtype = torch.float32) -> tuple[Job, float]:
    """A large matrix product, and its floating-point operations."""
    size = 8192 if device.type == "cuda" else 2048
    left, right, out = (torch.randn(size, size, device=device, dtype=dtype) for _ in range(3))
    return lambda: torch.mm(left, right, out=out), 2 * size**3
