"""Set Desktop LM up in .venv, and start it.

    python3 packaging/start.py            open the window
    python3 packaging/start.py --test     run every check
    python3 packaging/start.py --cuda     set up for an NVIDIA card from now on, and open the window
    python3 packaging/start.py list ...   run a command

Only the standard library is used here, since nothing else is installed yet.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
PINS = ROOT / "packaging" / "pinned.txt"
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"
TORCH_FOR_CUDA = "https://download.pytorch.org/whl/cu130"

# What Qt needs from a Linux system: each library, with its package on Debian and on Arch.
QT_LIBRARIES = {
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
}
CHECKS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    ("mypy",),
    ("lint-imports",),
    ("pytest", "--numprocesses=2", "--dist=loadfile"),
)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: str | Path, failure: str) -> None:
    """Standard output is kept for the results of the user's own command."""
    if subprocess.call(list(map(str, command)), cwd=ROOT, stdout=sys.stderr):
        sys.exit(failure)


def missing_libraries() -> list[str]:
    missing = []
    for library in QT_LIBRARIES:
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def install_command(libraries: list[str]) -> str | None:
    """The shell command that installs libraries here; None under an unknown package manager."""
    debian, arch = (
        shlex.join(sorted({QT_LIBRARIES[each][i] for each in libraries})) for i in (0, 1)
    )
    rpm = shlex.join(f"{library}()(64bit)" for library in libraries)
    commands = {
        "apt-get": f"apt-get update; apt-get install -y {debian}",
        "dnf": f"dnf install -y {rpm}",
        "zypper": f"zypper install -y {rpm}",
        "pacman": f"pacman -S --needed --noconfirm {arch}",
    }
    return next((command for tool, command in commands.items() if shutil.which(tool)), None)


def provide_qt_libraries() -> bool:
    """Install what is missing if that takes no password; otherwise say how to."""
    if sys.platform != "linux" or not missing_libraries():
        return True
    command = install_command(missing_libraries())
    if command and (os.geteuid() == 0 or shutil.which("sudo")):
        say("Qt needs some system libraries; trying to install them.")
        as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
        subprocess.call([*as_root, "sh", "-c", command], stdout=sys.stderr)
    if missing := missing_libraries():
        remedy = (
            f'Run this once, then start again:\n\n  sudo sh -c "{command}"\n' if command else ""
        )
        say(f"Qt needs the system libraries {', '.join(missing)}. {remedy}")
    return not missing


def has_own_sources(pip_settings: str) -> bool:
    """Whether the output of `pip config list` names a place to get packages from."""
    return bool(re.search(r"(?m)^[^=]*\.((extra-)?index-url|find-links|no-index)=", pip_settings))


def set_up(extras: str, *, cuda: bool = False) -> None:
    """Does nothing if the same versions are already there."""
    cuda = cuda or (VENV / "for-cuda").exists()
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV / f"installed-{hashlib.sha256(recipe + bytes(cuda)).hexdigest()[:12]}"
    if PYTHON.exists() and stamp.exists() and extras in stamp.read_text():
        return
    say("Setting up Desktop LM. The first time, this takes a few minutes.")
    pip = (PYTHON, "-m", "pip")
    if not PYTHON.exists() or subprocess.run([*pip, "--version"], capture_output=True).returncode:
        advice = "Could not make .venv. On Debian and Ubuntu: sudo apt-get install python3-venv"
        run(sys.executable, "-m", "venv", "--clear", VENV, failure=advice)
    failure = "The installation failed; pip gives the reason above. It needs the network once."
    install = (*pip, "install", "--constraint", PINS)
    settings = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    if cuda:
        run(*pip, "uninstall", "--yes", "torch", failure=failure)
    if (cuda or sys.platform == "linux") and not has_own_sources(settings):
        # The usual Linux build brings several gigabytes of CUDA with it. The Windows one has none.
        index = TORCH_FOR_CUDA if cuda else TORCH_FOR_CPU
        run(*install, "--no-deps", "--index-url", index, "torch", failure=failure)
    run(*install, "--editable", f".[webgpu{extras and ','}{extras}]", failure=failure)
    if cuda:  # the two packages write the same files, so neither may be there
        version = re.findall(r"(?m)^onnxruntime==(\S+)", PINS.read_text("utf-8"))[0]
        run(*pip, "uninstall", "--yes", "onnxruntime", "onnxruntime-gpu", failure=failure)
        run(*install, f"onnxruntime-gpu[cuda,cudnn]=={version}", failure=failure)
        (VENV / "for-cuda").touch()
    run(PYTHON, "-m", "compileall", "-q", "desktop_lm", failure="The source does not compile.")
    stamp.write_text(extras)


def check() -> int:
    failed = [
        " ".join((tool, *arguments))
        for tool, *arguments in CHECKS
        if subprocess.call([SCRIPTS / tool, *arguments], cwd=ROOT)
    ]
    say(f"Failed: {', '.join(failed)}" if failed else "All checks passed.")
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this is the one file that older ones will meet)
        sys.exit(f"Desktop LM needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing, cuda = arguments == ["--test"], arguments[:1] == ["--cuda"]
    if cuda and sys.platform == "darwin":
        sys.exit("macOS has no CUDA. Its own GPU is used without any set-up.")
    arguments = arguments[cuda:]
    set_up("test" if testing else "", cuda=cuda)
    if (testing or not arguments) and not provide_qt_libraries():
        return 1
    return check() if testing else subprocess.call([PYTHON, "-m", "desktop_lm", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
