"""Where each tensor lies in a model folder's safetensors files, and reading rows of one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from desktop_lm.arrays import Floats
from desktop_lm.errors import UserError


@dataclass(frozen=True)
class StoredTensor:
    path: Path
    offset: int
    length: int
    """In bytes."""
    shape: list[int]
    half: bool
    """Stored in float16, and not float32."""

    def mapped(self) -> Floats:
        return np.memmap(self.path, self.precision, "r", self.offset, tuple(self.shape))

    @property
    def precision(self) -> str:
        return "<f2" if self.half else "<f4"

    def rows(self, indices: Sequence[int]) -> Floats:
        """Read, not mapped: scattered rows would soon page in the whole embedding matrix."""
        rows = np.empty((len(indices), self.shape[1]), self.precision)
        try:
            file = self.path.open("rb", buffering=0)
        except FileNotFoundError as error:
            raise UserError("This model has been deleted or moved. Choose another.") from error
        with file:
            for index, row in zip(indices, rows, strict=True):
                file.seek(self.offset + index * row.nbytes)
                if file.readinto(row.data) != row.nbytes:
                    raise OSError(0, "The file is cut short", str(self.path))
        return rows.astype(np.float32, copy=False)


def stored_tensors(folder: Path) -> dict[str, StoredTensor]:
    """A safetensors file is the length of a JSON header, the header, and then the data."""
    tensors = {}
    for path in folder.glob("*.safetensors"):
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(size, path.stat().st_size)))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            tensors[name] = StoredTensor(
                path, 8 + size + start, end - start, entry["shape"], entry["dtype"] == "F16"
            )
    return tensors
