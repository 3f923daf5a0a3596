"""Refusing work that cannot fit, before the system has to kill it."""

from desktop_lm.errors import UserError


def free_memory() -> int:
    import psutil  # not needed to open the window

    return int(psutil.virtual_memory().available)


def require_memory(size: float, remedy: str) -> None:
    free = free_memory()
    if size > free:
        raise UserError(
            f"This needs about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            f"{remedy} Closing other programs also helps."
        )
