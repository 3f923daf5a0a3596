"""The routes by which onnxruntime reaches a graphics card here."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any, ClassVar

import onnxruntime

_CUDA = "CUDAExecutionProvider"


@dataclass(frozen=True)
class Gpu:
    name: str
    memory: str
    """onnxruntime's name for where its values lie."""
    provide: Callable[[Any], list[Any] | None]
    """Given a session's options, it alters them or returns the providers to ask for."""

    turn: ClassVar = threading.RLock()
    """WebGPU's sessions share one queue of commands, so they must work one at a time."""


@cache
def gpus() -> list[Gpu]:
    """The faster route first."""
    return [*_by_cuda(), *_by_webgpu()]


def _by_cuda() -> list[Gpu]:
    if _CUDA not in onnxruntime.get_available_providers():
        return []
    onnxruntime.preload_dlls()  # pip puts NVIDIA's libraries where the system does not look
    # TF32, the default, rounds the factors of every product to 10 bits.
    return [Gpu("GPU (CUDA)", "cuda", lambda _options: [(_CUDA, {"use_tf32": 0})])]


def _by_webgpu() -> list[Gpu]:
    """WebGPU needs only the card's ordinary driver: Vulkan, Direct3D or Metal."""
    if not find_spec("onnxruntime_ep_webgpu"):
        return []
    import onnxruntime_ep_webgpu as plugin

    onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    found = [each for each in onnxruntime.get_ep_devices() if each.ep_name == plugin.get_ep_name()]

    def provide(options: Any) -> None:
        options.add_provider_for_devices(found[:1], {})

    return [Gpu("GPU (WebGPU)", "webgpu", provide)] if found else []
