"""Opening ONNX graphs."""

from pathlib import Path
from typing import Any

import onnxruntime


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


def in_place(array: Any) -> Any:
    """A NumPy array as a value that a graph reads or writes without copying it."""
    return onnxruntime.OrtValue.ortvalue_from_numpy(array)
