"""Run functions in forks of a process that has imported the libraries once.

Importing scikit-learn takes longer than most jobs of a small study. A fork takes milliseconds,
and still gives each job its own memory, log and exit.
"""

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from heldout.errors import HeldoutError, SeveralErrors, explain_os_error

ENVIRONMENT = {
    # One thread for sums, whose last digits would otherwise depend on the number of cores.
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",  # for an estimator with `n_jobs: -1`
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # A process that forks must have no threads.
    "PYTHONSAFEPATH": "1",  # A study's own random.py must not stand in for Python's.
}
FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
SERVER_LOST = 255  # multiprocessing's exit code for a fork whose server was killed

stopped = threading.Event()
_starting = threading.Lock()


class ProcessCrashed(HeldoutError):
    """The job's own code ended its process."""


def start(many_jobs: bool = True) -> None:
    """Start importing, without waiting for it."""
    with _starting:
        _start_server(many_jobs)


def script() -> str:
    """The module of the running program: `heldout.cli` or `snakemake.cli`."""
    return str(getattr(sys.modules["__main__"], "main", start).__module__)


@cache
def _start_server(many_jobs: bool) -> None:
    # Each fork runs the program's script again, and should find its import done.
    forkserver.set_forkserver_preload(["heldout.engine.preload", script()] if many_jobs else [])
    before = {name: os.environ[name] for name in ENVIRONMENT if name in os.environ}
    os.environ.update(ENVIRONMENT)
    try:
        forkserver.ensure_running()
    finally:
        for name in ENVIRONMENT:
            del os.environ[name]
        os.environ.update(before)


def call(function: str, arguments: list[Any], log: Path) -> Any:
    """Run `module:function` in a fork, and give its result or raise its error."""
    log.parent.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("forkserver")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(function, arguments, log, theirs))
    with ours:
        try:
            process.start()
        except (EOFError, ConnectionError):
            raise _explain_exit(SERVER_LOST, log) from None
        finally:
            theirs.close()
        while not ours.poll(0.1) and process.is_alive():
            if stopped.is_set():
                process.kill()
        try:
            reply = ours.recv() if ours.poll() else None
        except EOFError:
            reply = None
    process.join()
    if reply is None:
        raise _explain_exit(process.exitcode or 0, log)
    result, errors = reply
    if errors:
        raise SeveralErrors([HeldoutError(*error) for error in errors])
    return result


def stop_on_signals(then: Callable[[int], None] = lambda number: None) -> None:
    """End the forks on SIGINT or SIGTERM, at which Snakemake's own handlers would wait for them."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    def listen() -> None:
        while (number := os.read(reading, 1)[0]) not in (signal.SIGINT, signal.SIGTERM):
            pass
        stopped.set()
        then(number)

    if threading.current_thread() is threading.main_thread():
        if (earlier := signal.set_wakeup_fd(writing)) != -1:
            signal.set_wakeup_fd(earlier)
        threading.Thread(target=listen, daemon=True).start()


def _explain_exit(code: int, log: Path) -> HeldoutError:
    if -code in FAULTS:
        cause = f"{signal.Signals(-code).name} ({signal.strsignal(-code)})"
        return ProcessCrashed(f"it crashed with {cause}", f"See {log}.")
    if 0 <= code != SERVER_LOST:
        return ProcessCrashed(f"it exited its process with code {code}", f"See {log}.")
    if code == -signal.SIGKILL and not stopped.is_set():
        return HeldoutError(
            "The job was killed, perhaps for lack of memory.",
            "Run again, with fewer jobs at once (`heldout run -- --cores 1`) or more memory. "
            "Finished work is kept.",
        )
    return HeldoutError("The job was stopped.", "Run again. Finished work is kept.")


def _answer(function: str, arguments: list[Any], log: Path, channel: Connection) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.enable()
    del os.environ["PYTHONSAFEPATH"]
    # A user's module is read afresh: cached bytecode misses an edit within the same second.
    sys.dont_write_bytecode = True
    result, errors = None, []
    try:
        output = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        os.dup2(output, 1)
        os.dup2(output, 2)
        faulthandler.enable()
        module, name = function.split(":")
        called = getattr(import_module(module), name)
        sys.path.insert(0, str(Path.cwd()))
        result = called(*arguments)
    except (Exception, SystemExit) as error:
        errors = [cause.args for cause in _explain(error, log).causes]
        with suppress(OSError):
            traceback.print_exc()
    with suppress(OSError):
        sys.stdout.flush()
    channel.send((result, errors))
    os._exit(0)  # Without waiting for threads or pools that an estimator left running.


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _explain(error: BaseException, log: Path) -> HeldoutError:
    if isinstance(error, HeldoutError):
        return error
    if isinstance(error, MemoryError):
        return HeldoutError("The job ran out of memory.", "Give it more. Finished work is kept.")
    if isinstance(error, OSError):
        return explain_os_error(error)
    return HeldoutError(f"{type(error).__name__}: {error}", f"The traceback is in {log}.")
