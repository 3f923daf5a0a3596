"""A record of what went wrong, fit to send to someone else: it leaves the user's words out."""

import faulthandler
import logging
import re
import sys
import threading
import traceback
from collections import deque
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TextIO

from PySide6.QtCore import QObject, Signal

from desktop_lm.errors import explain
from desktop_lm.places import home

_KEPT = 200_000  # bytes
_QUOTED = re.compile(r"""['"“].*['"”]""", re.DOTALL)
_ABOUT_CODE = (AttributeError, ImportError, NameError, TypeError)
"""Their messages quote names from the program. Others may quote the user's text."""


class Alarm(QObject):
    rang = Signal(str)
    """With a line about an error that nothing caught, on whatever thread."""


class Log(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
        self.alarm = Alarm()
        self._entries = deque[str](maxlen=200)
        self._file: TextIO | None = None

    @property
    def text(self) -> str:
        return "\n".join(self._entries).replace(str(Path.home()), "~").strip()

    def start(self) -> None:
        """Take in uncaught errors. The file brings them, and a crash's stack, to the next run."""
        logging.getLogger().addHandler(self)
        logging.captureWarnings(True)
        sys.excepthook = self.catch
        threading.excepthook = lambda raised: self.catch(raised.exc_type, raised.exc_value)
        path = home() / "log.txt"
        with suppress(OSError):  # on a full disk, this run's entries are still in memory
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("a", 1, "utf-8", "backslashreplace")
            earlier = path.read_bytes()
            if len(earlier) > 2 * _KEPT:
                path.write_bytes(earlier[-_KEPT:])
            self._entries.append(earlier[-_KEPT:].decode("utf-8", "replace").rstrip())
            faulthandler.enable(self._file)

    def catch(
        self, _kind: type, error: BaseException | None, _trace: TracebackType | None = None
    ) -> None:
        if error:
            logging.error("Uncaught error", exc_info=error)
            self.alarm.rang.emit(f"{explain(error)[:300]} (Help, Log has the details.)")

    def emit(self, record: logging.LogRecord) -> None:
        self._entries.append(entry := self.format(record))
        for stream in filter(None, (self._file, sys.stderr)):  # a windowed app has no stderr
            with suppress(OSError, UnicodeError):
                print(entry, file=stream)


class _Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.message, record.asctime = record.getMessage(), self.formatTime(record, self.datefmt)
        lines, error = [self.formatMessage(record)], record.exc_info and record.exc_info[1]
        while error and len(lines) < 10:
            said = str(error) if isinstance(error, _ABOUT_CODE) else _QUOTED.sub("…", str(error))
            frames = "".join(traceback.format_tb(error.__traceback__))
            lines.append(f"{frames}{type(error).__name__}: {said[:500]}")
            error = error.__cause__
        return "\n".join(lines)


LOG = Log()
