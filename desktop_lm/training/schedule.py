"""How a run changes as it goes. `progress` runs from 0 to 1, by the clock or by steps."""

import math

import msgspec

from desktop_lm.training.history import History
from desktop_lm.training.plans import Plan

_WARM_UP = 0.02
_HOLD = 0.3
_SNAPSHOTS = (0, 0.01, 0.04, 0.15, 0.4)
"""Most is learnt early, so that is where they crowd."""


def progress(plan: Plan, step: int, seconds: float) -> float:
    return min(max(step / plan.steps, seconds / plan.seconds if plan.seconds else 0), 1)


def pace(progress: float, step: int) -> float:
    """The share of the full learning rate: it climbs, holds, and falls to nothing at the end."""
    return min(max(progress / _WARM_UP, 0.05), (step + 1) / 10, (1 - progress) / (1 - _HOLD), 1)


def dropout(plan: Plan, progress: float) -> float:
    """Nothing can be learnt by heart before it has been read, so dropout comes in gradually."""
    return plan.dropout * min(2 * progress, 1)


def point_is_due(plan: Plan, last: float, now: float) -> bool:
    """Points are evenly spaced in the square root of progress, since curves fall fastest first."""
    return math.floor(plan.points * math.sqrt(now)) > math.floor(plan.points * math.sqrt(last))


def snapshot_is_due(plan: Plan, history: History, now: float) -> bool:
    taken = [point.progress for point in history.points if point.is_snapshot]
    passed = any(max(taken, default=-1) < mark <= now for mark in _SNAPSHOTS)
    return passed and len(taken) < plan.snapshots


def less_preparation(plan: Plan, spent: float) -> Plan:
    """Getting ready counts towards a time budget, but may not take more than a third of it."""
    if not plan.seconds:
        return plan
    return msgspec.structs.replace(plan, seconds=max(plan.seconds - spent, plan.seconds * 2 / 3))


def time_left(seconds: float, now: float) -> str:
    left = seconds * (1 - now) / max(now, 1e-9)
    if left < 100:
        return f"{math.ceil(left)} s"
    return f"{left / 60:.0f} min" if left < 6000 else f"{left / 3600:,.1f} h"
