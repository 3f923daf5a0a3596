"""The text of a PDF, read in a process of its own.

A small PDF can unpack to any size, and PDFium ends its process when memory runs out.
"""

import multiprocessing
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any

from desktop_lm.errors import UserError
from desktop_lm.text.files import check_file_size

MOST_MEMORY = 2_000_000_000  # bytes
MOST_SECONDS = 300  # of the processor's time
_PAGE_NUMBER = re.compile(r"\A\d+[^\S\n]*\n|\n[^\S\n]*\d+\Z")


def read_pdf(path: Path, limit: int) -> str:
    """Page by page, without page numbers, and with hyphenated words made whole."""
    check_file_size(path, path.stat().st_size, limit)
    text = "\n".join(_PAGE_NUMBER.sub("", page.strip()).strip() for page in _pages(path))
    if not text.strip():
        raise UserError(f"{path.name} has pictures of pages but no text. Run OCR on it first.")
    return re.sub("[\x02\ufffe\r]", "", text)


def _pages(path: Path) -> list[str]:
    import psutil  # not needed to open the window

    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_send_pages, args=(path, theirs), daemon=True)
    process.start()
    theirs.close()  # so that its death ends the pipe
    try:
        with suppress(EOFError, ConnectionError, psutil.NoSuchProcess):
            watched = psutil.Process(process.pid)
            while (
                watched.memory_info().rss < MOST_MEMORY and watched.cpu_times().user < MOST_SECONDS
            ):
                if ours.poll(0.02):
                    if isinstance(answer := ours.recv(), str):
                        raise UserError(f"{path.name} is not a readable PDF ({answer})")
                    return list(answer)
        raise UserError(
            f"{path.name} could not be read within {MOST_MEMORY / 1e9:g} GB of memory and "
            f"{MOST_SECONDS // 60} minutes. Save it as a .txt file first."
        )
    finally:
        process.kill()
        process.join()
        ours.close()


def _send_pages(path: Path, connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            connection.send([page.get_textpage().get_text_bounded() for page in document])
    except (pypdfium2.PdfiumError, OSError) as error:
        connection.send(str(error))
    connection.poll(None)  # it stays to be watched until its parent has the answer, or has died
