"""Where to train, and in what precision. Both are measured, not assumed."""

import time

import torch

from desktop_lm.training.plans import Hardware
from desktop_lm.training.recipe import Recipe

_WORTH_IT = 1.5
"""bfloat16 must multiply this much faster, to pay for the conversions around each product."""


def choose(recipe: Recipe) -> Hardware:
    found = torch.accelerator.current_accelerator(check_available=True)
    usable = recipe.device == "auto" and found and found.type in ("cuda", "mps")
    device = found.type if found and usable else "cpu"
    plain = _speed(device, torch.float32)
    halved = _speed(device, torch.bfloat16) if recipe.bfloat16 else 0
    gains = halved > _WORTH_IT * plain
    return Hardware(device, gains, halved if gains else plain)


def _speed(device: str, precision: torch.dtype) -> float:
    """Operations a second in a matrix product: the best of those that fit in 50 ms."""
    size = 512 if device == "cpu" else 4096
    try:
        matrix = torch.ones(size, size, dtype=precision, device=device)
        (matrix @ matrix)[0, 0].item()  # the first product also compiles its kernel
    except (RuntimeError, TypeError):  # the device has no such type
        return 0
    times: list[float] = []
    while sum(times) < 0.05:
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        times.append(time.perf_counter() - started)
    return 2 * size**3 / min(times)
