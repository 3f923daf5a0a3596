"""Opening ONNX graphs."""

import os
from pathlib import Path
from typing import Any

import onnxruntime

from desktop_lm.jobs import Job

# On a processor, the tiled attention kernel is slower than the plain one at our lengths of run.
os.environ.setdefault("ORT_GQA_DISABLE_FLASH_ATTENTION", "1")


def open_graph(path: Path) -> Any:
    """An onnxruntime session. Opened by path, it maps the weights that lie beside the graph."""
    options = onnxruntime.SessionOptions()
    # Threads may spin between the steps of a run, but must sleep once it is over.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # A plan of memory is kept for each shape of input, and here every input has a new shape.
    options.enable_mem_pattern = False
    options.log_severity_level = 4  # failures arrive as exceptions
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], enable_fallback=0
    )


def run(graph: Any, binding: Any, job: Job) -> None:
    """Run a graph on bound values. Cancelling the job stops it after the current operation."""
    options = onnxruntime.RunOptions()
    options.log_severity_level = 4
    with job.interruptible(lambda: setattr(options, "terminate", True)):
        graph.run_with_iobinding(binding, options)


def in_place(array: Any) -> Any:
    """A NumPy array as a value that a graph reads or writes without copying it."""
    return onnxruntime.OrtValue.ortvalue_from_numpy(array)
