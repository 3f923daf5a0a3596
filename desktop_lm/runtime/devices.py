"""Where networks run: the processor, or a GPU that gives the same numbers sooner."""

import os

from desktop_lm.errors import UserError

CHOICES = {
    "automatic": "Automatic",
    "cpu": "Processor only",
    "gpu": "GPU, even where it is slower",
}
_VARIABLE = "DESKTOP_LM_DEVICE"


def choose(choice: str) -> None:
    """For the models opened from now on, here and in workers."""
    os.environ[_VARIABLE] = choice


def chosen() -> str:
    choice = os.environ.get(_VARIABLE, "").lower() or "automatic"
    if choice not in CHOICES:
        raise UserError(f'{_VARIABLE} is "{choice}". It may be {", ".join(CHOICES)}.')
    return choice


def arithmetic_of(model: object) -> str:
    """What really computes a model's numbers, as conventions state it."""
    return f"{getattr(model, 'device', 'CPU')}, float32"
