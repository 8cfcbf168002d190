"""The command line in a child process, which may be killed, capped or cut off from the network."""

import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

import psutil

from eig.cli import main

# Children are forked from one server that has done the slow imports.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["eig.pipeline", "eig.training.causal", "coref.training", "transformers.models.bert.modeling_bert"]
)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def fails_with(self, *fragments):
        """Bad input: status 2, nothing on standard output, and one line that holds the fragments."""
        errors = [line for line in self.err.splitlines() if line.startswith("eig: error:")]
        assert (self.status, self.out, len(errors)) == (2, "", 1), self
        assert all(str(fragment) in errors[0] for fragment in fragments), self
        assert self.err.splitlines()[-1] == errors[0], self


class Child:
    """
    Args:
        killed_at: The number of the change to the file system before which it gets SIGKILL.
        file_bytes: Writes past this size fail, as on a full disk.
        gib, seconds: Caps on the memory that it may add, and on its processor time.
    """

    def __init__(self, *arguments, cache=None, killed_at=None, file_bytes=None, gib=None, seconds=300, offline=False):
        self._results, sender = _CONTEXT.Pipe(duplex=False)
        cache = str(cache or os.environ["EIG_CACHE"])
        options = (sender, list(map(str, arguments)), cache, killed_at, file_bytes, gib, seconds, offline)
        self._process = _CONTEXT.Process(target=_run, args=options)
        self._process.start()
        sender.close()

    def outcome(self):
        try:
            return Outcome(*self._results.recv())
        except EOFError:
            self._process.join()
            return Outcome(self._process.exitcode, "", "")


def _run(sender, arguments, cache, killed_at, file_bytes, gib, seconds, offline):
    os.environ["EIG_CACHE"] = cache
    memory = gib and psutil.Process().memory_info().data + int(gib * 2**30)
    for limit, cap in (
        (resource.RLIMIT_FSIZE, file_bytes),
        (resource.RLIMIT_DATA, memory),
        (resource.RLIMIT_CPU, seconds),
    ):
        if cap:
            resource.setrlimit(limit, (cap, cap))
    if offline:
        time.sleep = lambda _: None  # between the hub client's retries
    changes = 0

    def watch(event, details):
        nonlocal changes
        if offline and event in ("socket.connect", "socket.getaddrinfo"):
            raise OSError("Network is unreachable")
        if event in ("os.rename", "os.mkdir", "os.remove", "sqlite3.connect") or (
            event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        ):
            changes += 1
            if changes == killed_at:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        try:
            main(arguments)
        except SystemExit as stop:
            sender.send((stop.code, out.getvalue(), err.getvalue()))
