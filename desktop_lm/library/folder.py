"""A model folder: sealing it with checksums, and opening it. Nothing in it is ever executed."""

import zlib
from pathlib import Path

import msgspec

from desktop_lm.errors import UserError
from desktop_lm.library.manifest import (
    FILE,
    Manifest,
    StoredFile,
    TokeniserSettings,
    damaged,
    read_manifest,
    write_manifest,
)
from desktop_lm.runtime.model import LanguageModel
from desktop_lm.text.tokens import Tokeniser
from desktop_lm.text.vocabulary import VocabularyTokeniser

_CHECKED_AT_EVERY_OPENING = 32_000_000
"""Larger files have only their size checked then, so that a model opens at once."""


def seal(folder: Path, manifest: Manifest) -> None:
    """Write the manifest last, with a record of every other file."""
    paths = sorted(path for path in folder.iterdir() if path.is_file() and path.name != FILE)
    files = {path.name: StoredFile(path.stat().st_size, _crc32(path)) for path in paths}
    write_manifest(folder, msgspec.structs.replace(manifest, files=files))


def verify(folder: Path, *, thorough: bool = False) -> Manifest:
    manifest = read_manifest(folder)
    for name, stored in manifest.files.items():
        path = folder / name
        if path.name != name or not path.is_file():
            raise damaged(manifest.name, f"{name} is missing")
        if (size := path.stat().st_size) != stored.size:
            raise damaged(manifest.name, f"{name} has {size:,} bytes and not {stored.size:,}")
        if (thorough or size <= _CHECKED_AT_EVERY_OPENING) and _crc32(path) != stored.crc32:
            raise damaged(manifest.name, f"{name} has been changed")
    return manifest


def open_model(folder: Path) -> LanguageModel:
    manifest = verify(folder)
    try:
        tokeniser = load_tokeniser(folder, manifest.tokeniser)
        return manifest.settings.open(manifest.name, tokeniser, manifest.scope, folder)
    except (MemoryError, UserError):
        raise
    except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
        raise damaged(manifest.name, str(error)[:200]) from error


def save_tokeniser(folder: Path, tokeniser: Tokeniser) -> TokeniserSettings:
    tokeniser.save(folder)
    return TokeniserSettings(
        split=tokeniser.split,
        size=tokeniser.size,
        start=tokeniser.start,
        end=tokeniser.end,
        lowercase=tokeniser.lowercase,
        punctuation=tokeniser.punctuation,
    )


def load_tokeniser(folder: Path, settings: TokeniserSettings) -> Tokeniser:
    if settings.split == "bpe":
        from desktop_lm.text.subwords import SubwordTokeniser  # not needed to open the window

        return SubwordTokeniser.load(folder, settings.start, settings.end, settings.size)
    return VocabularyTokeniser.load(
        folder, settings.split, settings.lowercase, settings.punctuation
    )


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum
