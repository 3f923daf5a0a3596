"""Running a function in a process of its own.

PyTorch work goes there: it cannot stall painting, its crash cannot take the window down, and
cancelling it frees all of its memory at once.
"""

import multiprocessing
import os
import pkgutil
import signal
import threading
from multiprocessing.connection import Connection
from typing import Any

from desktop_lm.errors import UserError, explain
from desktop_lm.jobs import Job


def run_in_worker(function: str, *arguments: object, job: Job) -> Any:
    """`function(*arguments, job)`, named as "module:name" so that only the worker imports it."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(function, arguments, sender), daemon=True)
    process.start()
    sender.close()  # so that the worker's death ends the pipe
    try:
        while True:
            job.check()
            if not receiver.poll(0.05):
                continue
            match receiver.recv():
                case "progress", progress:
                    job.progress(progress.message, progress.done, progress.total)
                case "partial", partial:
                    job.offer(lambda partial=partial: partial, urgent=True)  # type: ignore[misc]
                case "failed", message:
                    raise UserError(message)
                case "done", result:
                    return result
    except EOFError:
        process.join()
        raise UserError(
            f"The background process stopped unexpectedly (exit code {process.exitcode}), most "
            "often a sign of too little memory. The library is unchanged."
        ) from None
    finally:
        process.kill()
        process.join()
        receiver.close()


def _serve(function: str, arguments: tuple[object, ...], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    job = Job(
        on_progress=lambda progress: sender.send(("progress", progress)),
        on_partial=lambda partial: sender.send(("partial", partial)),
    )
    try:
        sender.send(("done", pkgutil.resolve_name(function)(*arguments, job)))
    except Exception as error:
        sender.send(("failed", explain(error)))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
