"""A transformer's keys and values: a slot for each token that it has read."""

from typing import Any, Protocol

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.jobs import Job
from desktop_lm.runtime.graphs import in_place, run
from desktop_lm.runtime.transformer_settings import TransformerSettings

HIDDEN = np.float32(-1e30)  # added to an attention score, it leaves a weight of exactly 0


class Cache(Protocol):
    def keep(self, slots: list[int]) -> None:
        """These become the first slots, in order, and the rest are dropped."""

    def reserve(self, used: int, capacity: int) -> None: ...

    def run(self, inputs: dict[str, Any], hidden: Floats, job: Job) -> None:
        """Run the body on new tokens, which take the next slots. Its output goes to `hidden`."""


def close_gaps(array: Floats, slots: list[int]) -> None:
    """Move these rows to the front."""
    settled = sum(old == new for new, old in enumerate(slots))
    if sources := slots[settled:]:
        array[..., settled : len(slots), :] = array[..., sources, :]


class CpuCache:
    def __init__(self, body: Any, settings: TransformerSettings) -> None:
        self._body = body
        # Keys and values by layer, in one block that goes back to the system when it is outgrown.
        shape = (2 * settings.layers, 1, settings.key_value_heads, 0, settings.cached_head_width)
        self._block: Floats = np.empty(shape, np.float32)
        self._bindings: dict[Any, Any] = {}

    def keep(self, slots: list[int]) -> None:
        for array in self._block:
            close_gaps(array, slots)

    def reserve(self, used: int, capacity: int) -> None:
        old, self._bindings = self._block, {}
        self._block = np.zeros((*old.shape[:3], capacity, old.shape[4]), np.float32)
        self._block[..., :used, :] = old[..., :used, :]

    def run(self, inputs: dict[str, Any], hidden: Floats, job: Job, body: Any = None) -> None:
        """Another `body` of the same shape may use the cache too."""
        body = body or self._body
        if body not in self._bindings:
            self._bindings[body] = body.io_binding()
            for index, value in enumerate(map(in_place, self._block)):
                # Bound as both input and output, the cache is appended to and never copied.
                self._bindings[body].bind_ortvalue_input(f"past_{index}", value)
                self._bindings[body].bind_ortvalue_output(f"present_{index}", value)
        binding = self._bindings[body]
        for name, array in inputs.items():
            binding.bind_cpu_input(name, array)
        binding.bind_ortvalue_output("hidden", in_place(hidden))
        run(body, binding, job)
