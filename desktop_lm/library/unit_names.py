"""The names that a user gives to a model's units, kept in `<home>/unit-names`.

They are filed under the model's weights, so they serve a starter model, and outlast a renaming.
"""

from pathlib import Path

import msgspec

from desktop_lm import places
from desktop_lm.errors import UserError
from desktop_lm.library import shelf, versions
from desktop_lm.library.manifest import Manifest

FORMAT = 1
Names = dict[tuple[int, int], str]
"""By layer and unit."""
_BUNDLED = places.RESOURCES / "unit-names"


class _File(msgspec.Struct):
    format: int
    names: list[tuple[int, int, str]]


def names_of(manifest: Manifest) -> Names:
    """A starter model begins with a few."""
    for path in (_path(manifest), _BUNDLED / _path(manifest).name):
        if path.exists():
            try:
                stored = versions.decode(path.read_bytes(), _File, FORMAT, str(path))
            except ValueError as error:
                raise UserError(f"The names in {path} cannot be read ({error}).") from error
            return {(layer, unit): name for layer, unit, name in stored.names}
    return {}


def set_name(manifest: Manifest, layer: int, unit: int, name: str) -> Names:
    """An empty name removes one."""
    _path(manifest).parent.mkdir(parents=True, exist_ok=True)
    with shelf.locked(), places.replacing(_path(manifest)) as draft:
        changed = names_of(manifest) | {(layer, unit): " ".join(name.split())}
        names = {place: name for place, name in sorted(changed.items()) if name}
        listed = [(*place, name) for place, name in names.items()]
        draft.write_bytes(msgspec.json.encode(_File(FORMAT, listed)))
    return names


def _path(manifest: Manifest) -> Path:
    return places.home() / "unit-names" / f"{manifest.fingerprint}.json"
