"""A transformer's keys and values, kept on a graphics card.

The processor's attention kernel appends to its cache in place, under any mask. A card's kernels
do not, so there each run gathers the slots still wanted, joins the new ones to them, and leaves
the result on the card for the next. Only tokens go up, and only hidden states come down.
"""

from typing import Any

import numpy as np

from desktop_lm.arrays import Floats, Ints
from desktop_lm.jobs import Job
from desktop_lm.runtime.cache import HIDDEN
from desktop_lm.runtime.gpu.providers import Gpu
from desktop_lm.runtime.graphs import in_place, run
from desktop_lm.runtime.transformer_settings import TransformerSettings


class GpuCache:
    def __init__(self, body: Any, settings: TransformerSettings, gpu: Gpu) -> None:
        self._body, self._memory = body, gpu.memory
        # A card has no empty arrays, so a blank row, which nothing attends to, stands first.
        blank = np.zeros((1, 1, settings.key_value_heads * settings.cached_head_width), np.float32)
        self._past = [in_place(blank)] * (2 * settings.layers)
        self._rows: Ints = np.zeros(1, np.int64)

    def keep(self, slots: list[int]) -> None:
        self._rows = np.append(0, self._rows[1:][slots])

    def reserve(self, used: int, capacity: int) -> None:
        """It grows with every run."""

    def run(self, inputs: dict[str, Any], hidden: Floats, job: Job) -> None:
        mask = np.pad(inputs["mask"], ((0, 0), (1, 0)), constant_values=HIDDEN)
        binding = self._body.io_binding()
        for name, array in (inputs | {"mask": mask, "kept": self._rows}).items():
            binding.bind_cpu_input(name, array)
        for index, value in enumerate(self._past):
            binding.bind_ortvalue_input(f"past_{index}", value)
            binding.bind_output(f"present_{index}", self._memory)
        binding.bind_ortvalue_output("hidden", in_place(hidden))
        run(self._body, binding, job)
        self._past, self._rows = binding.get_outputs()[:-1], np.arange(mask.shape[1])
