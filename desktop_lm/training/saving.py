"""A network in training, on disk: as a model to open, and as a checkpoint to resume from."""

import shutil
from pathlib import Path

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from desktop_lm.jobs import Job
from desktop_lm.library.folder import seal
from desktop_lm.library.manifest import Manifest, NetworkSettings
from desktop_lm.library.shelf import require_space
from desktop_lm.places import flush, replacing, settle
from desktop_lm.training.networks.network import Network
from desktop_lm.training.runs import Run

_CHECKPOINT = "checkpoint.safetensors"


def write_tensors(
    tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    require_space(sum(tensor.nbytes for tensor in tensors.values()))
    with replacing(path) as draft:
        safetensors.torch.save_file(
            {name: each.cpu() for name, each in tensors.items()}, draft, metadata
        )
        draft.chmod(path.parent.stat().st_mode & 0o666)  # it is made private, unlike its neighbours


def read_weights(network: Network, folder: Path) -> None:
    weights: dict[str, Tensor] = {}
    for path in folder.glob("*.safetensors"):
        weights |= safetensors.torch.load_file(path)
    network.load_state_dict(weights)


def save_model(run: Run, step: int, network: Network, manifest: Manifest, job: Job) -> Path:
    """The first model saved is exported. The others differ only in their weights."""
    folder, shared = run.model_at(step), run.folder / "shared"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    precision = torch.float16 if run.recipe.float16 else torch.float32
    weights = {name: each.to("cpu", precision) for name, each in network.state_dict().items()}
    write_tensors(weights, folder / "weights-0.safetensors")
    if not (shared / "head.onnx").exists():
        from desktop_lm.training.export import export  # slow to load, and not needed to resume

        job.progress("Preparing the network")
        assert isinstance(manifest.settings, NetworkSettings)
        export(manifest.settings, folder)
        for graph in sorted(folder.glob("*.onnx")):  # the head last, as it stands for them all
            settle(graph, shared / graph.name)
    shutil.copytree(shared, folder, dirs_exist_ok=True)
    seal(folder, manifest)
    flush(folder)  # before the history names it, and the last best is removed
    return folder


def save_checkpoint(run: Run, memory: dict[str, Tensor], step: int, seconds: float) -> None:
    write_tensors(memory, run.folder / _CHECKPOINT, {"step": str(step), "seconds": str(seconds)})


def load_checkpoint(run: Run) -> tuple[dict[str, Tensor], int, float] | None:
    path = run.folder / _CHECKPOINT
    if not path.exists():
        return None
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata()
    return safetensors.torch.load_file(path), int(metadata["step"]), float(metadata["seconds"])
