"""From the app's folder to what each system's users download."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from desktop_lm import __version__

HERE = Path(__file__).resolve().parent
SUMMARY = "Explore language models with no code and no network"
FILE_TYPES = {"dlp": "project", "dlx": "experiment", "dlm": "model"}
# What every Linux desktop has already, so that the .deb installs with no network.
DEPENDS = (
    "libstdc++6, zlib1g, liblzma5, libzstd1, libuuid1, libgl1, libegl1, libglib2.0-0, libdbus-1-3, "
    "libfontconfig1, libfreetype6, libx11-6, libx11-xcb1, libxcb1, libxcb-glx0, libxcb-randr0, "
    "libxcb-render0, libxcb-shape0, libxcb-shm0, libxcb-sync1, libxcb-xfixes0, xkb-data, "
    "libwayland-client0, libwayland-cursor0, libwayland-egl1, libbrotli1, libgssapi-krb5-2"
)
INFO_PLIST = {
    "CFBundleDocumentTypes": [
        {
            "CFBundleTypeName": f"Desktop LM {kind}",
            "CFBundleTypeExtensions": [ending],
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        }
        for ending, kind in FILE_TYPES.items()
    ],
    "NSHighResolutionCapable": True,
}


def make(output: Path, contents: Path, *, with_gpt2: bool) -> Iterator[Path]:
    systems: dict[str, tuple[str, dict[str, Callable[[Path, Path, Path], None]]]] = {
        "linux": ("linux", {".deb": deb, ".tar.gz": tar}),
        "win32": ("windows", {"-setup.exe": setup, ".zip": zipped}),
        "darwin": ("macos", {".dmg": dmg}),
    }
    system, makers = systems[sys.platform]
    stem = f"desktop-lm-{__version__}{'-gpt2' * with_gpt2}-{system}-{platform.machine().lower()}"
    for ending, maker in makers.items():
        maker(output / "desktop-lm", contents, path := output / f"{stem}{ending}")
        yield path


def deb(app: Path, contents: Path, path: Path) -> None:
    media = {ending: f"application/x-desktop-lm-{kind}" for ending, kind in FILE_TYPES.items()}
    types = "".join(
        f'  <mime-type type="{media[ending]}"><comment>Desktop LM {kind}</comment>'
        f'<icon name="desktop-lm"/><glob pattern="*.{ending}"/></mime-type>\n'
        for ending, kind in FILE_TYPES.items()
    )
    control = {
        "Package": "desktop-lm",
        "Version": __version__,
        "Architecture": subprocess.check_output(
            ["dpkg", "--print-architecture"], text=True
        ).strip(),
        "Maintainer": "Desktop LM",
        "Section": "education",
        "Priority": "optional",
        "Installed-Size": sum(each.lstat().st_size for each in app.rglob("*")) // 1024,
        "Depends": f"libc6 (>= {platform.libc_ver()[1]}), {DEPENDS}",
        "Recommends": "ca-certificates, libvulkan1, xdg-utils",
        "Description": SUMMARY,
    }
    entry = {
        "Type": "Application",
        "Name": "Desktop LM",
        "Comment": SUMMARY,
        "Exec": "desktop-lm %F",
        "Icon": "desktop-lm",
        "Categories": "Education;Languages;",
        "MimeType": "".join(f"{each};" for each in media.values()),
        "StartupWMClass": "Desktop LM",
    }
    texts = {
        "DEBIAN/control": "".join(f"{key}: {value}\n" for key, value in control.items()),
        "usr/share/applications/desktop-lm.desktop": "[Desktop Entry]\n"
        + "".join(f"{key}={value}\n" for key, value in entry.items()),
        "usr/share/mime/packages/desktop-lm.xml": '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">\n{types}'
        "</mime-info>\n",
    }
    files = {name: text.encode() for name, text in texts.items()} | {
        name: (contents / source).read_bytes()
        for name, source in (
            ("usr/share/icons/hicolor/256x256/apps/desktop-lm.png", "icon.png"),
            ("usr/share/icons/hicolor/scalable/apps/desktop-lm.svg", "bundled/resources/icon.svg"),
            ("usr/share/doc/desktop-lm/copyright", "licences/LICENSE.txt"),
        )
    }
    with tempfile.TemporaryDirectory(dir=app.parent) as scratch:
        root = Path(scratch)
        shutil.copytree(app, root / "opt/desktop-lm", symlinks=True, copy_function=os.link)
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
        (root / "usr/bin").mkdir()
        (root / "usr/bin/desktop-lm").symlink_to("/opt/desktop-lm/desktop-lm")
        _run("chmod", "-R", "u=rwX,go=rX", root)  # whatever the builder's umask
        _run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z9", "--build", root, path)


def tar(app: Path, _contents: Path, path: Path) -> None:
    def ownerless(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(app, app.name, filter=ownerless)


def setup(app: Path, contents: Path, path: Path) -> None:
    """By Inno Setup, which does not put itself on the PATH."""
    usual = Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6", "ISCC.exe")
    values = {"Version": __version__, "App": app, "Icon": contents / "icon.ico"}
    defined = [f"/D{name}={value}" for name, value in values.items()]
    named = [f"/O{path.parent}", f"/F{path.stem}"]
    _run(shutil.which("iscc") or usual, "/Q", *defined, *named, HERE / "windows.iss")


def zipped(app: Path, _contents: Path, path: Path) -> None:
    shutil.make_archive(str(path.with_suffix("")), "zip", app.parent, app.name)


def dmg(app: Path, _contents: Path, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=app.parent) as disk:
        _run("ditto", app.with_name("Desktop LM.app"), Path(disk, "Desktop LM.app"))
        Path(disk, "Applications").symlink_to("/Applications")
        options = ("-volname", "Desktop LM", "-fs", "HFS+", "-format", "ULFO", "-ov")
        _run("hdiutil", "create", *options, "-srcfolder", disk, path)


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
