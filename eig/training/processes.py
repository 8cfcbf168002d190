"""The processes that `torchrun` starts. Without it there is one, and all of this does nothing."""

import logging
import os
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import torch
from torch import distributed

from eig.errors import InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def join(accelerator: str) -> None:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or distributed.is_initialized():
        return
    on_gpu = accelerator != "cpu" and torch.cuda.is_available()
    if on_gpu:
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    distributed.init_process_group("nccl" if on_gpu else "gloo")
    if rank():
        logging.disable(logging.INFO)  # the first process tells of progress


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def count_here() -> int:
    """The processes on this machine."""
    return int(os.environ["LOCAL_WORLD_SIZE"]) if count() > 1 else 1


def once(action: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Only the first process acts. The others wait for it, and get its result or its error."""

    @wraps(action)
    def shared(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if count() == 1:
            return action(*arguments, **options)
        distributed.barrier()  # nobody is still looking at what the action will change
        outcome: list = [None]
        if rank() == 0:
            try:
                outcome = [action(*arguments, **options)]
            except (InputError, OSError) as error:
                outcome = [error]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    return shared
