"""A process that imports the libraries once and forks for each job.

Importing scikit-learn takes longer than most jobs of a small study. A fork takes milliseconds,
and still gives each job its own memory, log and exit.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from heldout.errors import HeldoutError, SeveralErrors, explain_os_error

# One thread for sums, whose last digits would otherwise depend on the number of cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class Worker:
    def __init__(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD,
            )

    def call(self, function: str, arguments: list[Any], log: Path, threads: int = 1) -> Any:
        """Run `module:function` in a fork, and give its result or raise its error."""
        log.parent.mkdir(parents=True, exist_ok=True)
        ours, theirs = socket.socketpair()
        reply = b""
        with ours, suppress(OSError):
            with theirs:
                socket.send_fds(self._control, [b"."], [theirs.fileno()])
            ours.sendall(
                json.dumps([function, arguments, str(log), threads], default=str).encode() + b"\n"
            )
            reply = ours.makefile("rb").readline()
        if not reply.endswith(b"\n"):
            raise HeldoutError(
                "The job was killed, perhaps for lack of memory.",
                "Run again, with fewer jobs at once (`heldout run -- --cores 1`) or more memory. "
                "Finished work is kept.",
            )
        result, errors = json.loads(reply)
        if errors:
            raise SeveralErrors([HeldoutError(*error) for error in errors])
        return result

    def stop(self) -> None:
        self._control.close()


def _serve(control: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.disable()
    tasks = import_module("heldout.engine.tasks")
    children: set[int] = set()
    # The end of the stream means that the run is over, even if it was killed.
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        gc.freeze()
        with socket.socket(fileno=descriptors[0]) as channel:
            if (child := os.fork()) == 0:
                control.close()
                try:
                    _answer(channel)
                finally:
                    os._exit(0)
        children = {pid for pid in children if not os.waitpid(pid, os.WNOHANG)[0]} | {child}
        tasks.preload_late()
    for pid in children:
        os.kill(pid, signal.SIGKILL)
    os._exit(0)


def _answer(channel: socket.socket) -> None:
    function, arguments, log, threads = json.loads(channel.makefile("rb").readline())
    gc.enable()
    os.environ["LOKY_MAX_CPU_COUNT"] = str(threads)  # for an estimator with `n_jobs: -1`
    # A user's module is read afresh: cached bytecode misses an edit within the same second.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(Path.cwd()))
    result, errors = None, []
    try:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        os.dup2(output, 1)
        os.dup2(output, 2)
        module, name = function.split(":")
        result = getattr(import_module(module), name)(*arguments)
    except Exception as error:
        errors = [cause.args for cause in _explain(error, log).causes]
        with suppress(OSError):
            traceback.print_exc()
    with suppress(OSError):
        sys.stdout.flush()
    channel.sendall(json.dumps([result, errors]).encode() + b"\n")


def _explain(error: Exception, log: str) -> HeldoutError:
    if isinstance(error, HeldoutError):
        return error
    if isinstance(error, MemoryError):
        return HeldoutError("The job ran out of memory.", "Give it more. Finished work is kept.")
    if isinstance(error, OSError):
        return explain_os_error(error)
    return HeldoutError(f"{type(error).__name__}: {error}", f"The traceback is in {log}.")


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
