"""Work in a forked child, which need not import anything again. For Linux."""

import multiprocessing
import traceback

import psutil

from desktop_lm.errors import UserError, explain


class Child:
    def __init__(self, work, *arguments):
        context = multiprocessing.get_context("fork")
        self._ours, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, arguments, theirs))
        self.process.start()
        theirs.close()

    def outcome(self, patience=600):
        """("done", result), ("refused", message), ("crashed", traceback), "died" or "hung"."""
        try:
            return self._ours.recv() if self._ours.poll(patience) else ("hung", None)
        except EOFError:
            self.process.join()
            return "died", self.process.exitcode
        finally:
            self.process.kill()
            self.process.join()
            self._ours.close()


def attempt(work, *arguments):
    """As a command sees it: it shows these three kinds of error as one line."""
    try:
        return "done", work(*arguments)
    except (UserError, OSError, MemoryError) as error:
        if not explain(error).startswith("Unexpected"):
            return "refused", explain(error)
        return "crashed", traceback.format_exc()
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in a Rust library is no Exception
        return "crashed", traceback.format_exc()


def in_child(work, *arguments):
    kind, result = Child(work, *arguments).outcome()
    assert kind == "done", f"{kind}: {result}"
    return result


def _serve(work, arguments, connection):
    connection.send(attempt(work, *arguments))


def cap_memory(size):
    """From now on, this process may take only so many more bytes."""
    import resource  # not on Windows

    most = psutil.Process().memory_info().data + int(size)
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
