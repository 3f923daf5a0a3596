"""Whose work the app contains, and the terms on which it is passed on."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from desktop_lm.library import catalogue
from desktop_lm.library.manifest import FILE, read_manifest

ROOT = Path(__file__).resolve().parent.parent
ALLOW_COPIES = ("public domain (US)", "MIT", "CC BY 4.0", "CC BY-SA 4.0", "PSF-2.0")
"""An entry of the catalogue under any other licence, or none, stays a download."""
TEXTS = ("MIT", "Apache-2.0", "LGPL-3.0", "GPL-3.0", "CC-BY-4.0", "CC-BY-SA-3.0", "CC-BY-SA-4.0")
"""For the data, and for the libraries that name their licence but do not bring it."""
_NOTICE = re.compile(r"(?i)(^|/)licen[sc]es/|(licen[sc]e|copying|notice)[^/]*$")
_PREFACE = """\
Desktop LM is under the MIT licence, in LICENSE.txt. It contains the works below. A library's own
notices are in libraries/, and the text of each common licence is in texts/.

Qt and PySide are used, unchanged, under the LGPL 3.0. They are shared libraries in the app's
folder PySide6, which you may replace. Their source, with the notices of what Qt itself contains,
is at https://download.qt.io/official_releases/.
"""


def passed_on() -> list[catalogue.Item]:
    return [item for item in catalogue.items() if item.licence in ALLOW_COPIES]


def libraries() -> dict[str, metadata.Distribution]:
    """All that the app depends on, however indirectly, with the WebGPU plugin if it is here."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    plugins = map(Requirement, project["optional-dependencies"]["webgpu"])
    waiting = [each for each in plugins if any(metadata.distributions(name=each.name))]
    waiting += map(Requirement, project["dependencies"])
    found: dict[str, metadata.Distribution] = {}
    seen = set[tuple[str, str]]()
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        found[name] = metadata.distribution(name)
        for extra in {"", *wanted.extras} - {extra for own, extra in seen if own == name}:
            seen.add((name, extra))
            needs = map(Requirement, found[name].requires or [])
            waiting += [
                each for each in needs if not each.marker or each.marker.evaluate({"extra": extra})
            ]
    return dict(sorted(found.items()))


def strangers() -> list[str]:
    """The modules that are installed for other reasons, such as tests, and must stay out."""
    own = {*libraries(), "desktop-lm"}
    return [
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier() and not own & set(map(canonicalize_name, owners))
    ]


def write(target: Path, models: Path) -> None:
    (target / "texts").mkdir(parents=True)
    shutil.copyfile(ROOT / "LICENSE", target / "LICENSE.txt")
    for name in TEXTS:
        text = (resources.files("spdx") / "data" / f"{name}.txt").read_bytes()
        (target / "texts" / f"{name}.txt").write_bytes(text)
    for name, source in _notices():
        (path := target / "libraries" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, path)
    manifests = [read_manifest(path.parent) for path in sorted(models.glob(f"*/{FILE}"))]
    sections = {
        "Models": [f"{each.name} ({each.source}): {each.licence}" for each in manifests],
        "Corpora and suites, unchanged; catalogue.toml in the app has their addresses": [
            f"{each.name} ({each.credit}): {each.licence}. {each.notice}".strip()
            for each in passed_on()
        ],
        "Libraries": [
            f"Python {sys.version.split()[0]}: PSF-2.0",
            *(f"{each.name} {each.version}: {_licence_of(each)}" for each in libraries().values()),
        ],
    }
    listed = ("\n  ".join([f"\n{heading}\n", *lines]) for heading, lines in sections.items())
    (target / "README.txt").write_text("\n".join([_PREFACE, *listed, ""]), "utf-8")


def add_debian_notice(target: Path, library: str) -> None:
    """For one of the system's shared libraries, by its file name."""
    owners = subprocess.check_output(["dpkg", "--search", f"*/{library}"], text=True)
    package = owners.partition(":")[0]
    (folder := target / "libraries" / package).mkdir(exist_ok=True)
    shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / "copyright")


def _notices() -> Iterator[tuple[str, Path]]:
    python = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    yield "python/LICENSE.txt", python / "LICENSE.txt"
    for name, library in libraries().items():
        for file in library.files or []:
            if _NOTICE.search(file.as_posix()) and file.suffix not in (".py", ".pyc", ".h"):
                yield "/".join([name, *file.parts[1:]]), Path(str(file.locate()))


def _licence_of(library: metadata.Distribution) -> str:
    about = library.metadata
    classes = [each for each in about.get_all("Classifier", []) if each.startswith("License ::")]
    stated = [
        *about.get_all("License-Expression", []),
        *(each.rpartition(" :: ")[2] for each in classes if each.count("::") > 1),
        *about.get_all("License", []),
        "see its notices",
    ]
    return str(stated[0]).partition("\n")[0]
