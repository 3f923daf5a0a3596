# PyInstaller's recipe. build.py runs it, with the folder that contents.py has filled.

import sys
from fnmatch import fnmatch
from pathlib import Path, PurePath

from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules

ROOT, CONTENTS = Path(SPECPATH).parent, Path(sys.argv[1])
sys.path[:0] = [SPECPATH]

import installers
import licences

from desktop_lm import __version__

# Parts of wheels that the app never loads.
UNUSED = (
    "torch/bin/*Test", "torch/bin/test_*", "torch/bin/protoc*", "torch/test/*", "torch/include/*",
    "torch/lib/*test*", "hypothesis-*", "onnxruntime/capi/libonnxruntime.*",
    "*Qt6Quick*", "*Qt6Qml*", "*Qt6EglF*", "*virtualkeyboard*", "*imageformats/*qpdf*",
    "*plugins/egldeviceintegrations/*", "*plugins/generic/*", "*platforms/libqeglfs.so",
    "*platforms/libqlinuxfb.so", "*platforms/libqvnc.so", "PySide6/*translations/*",
)
# Of Linux's own libraries, those that a desktop may lack or have in another version. The rest must
# be the desktop's, to match its graphics drivers and fonts: see DEPENDS in installers.py.
CARRIED = (
    "libssl.*", "libcrypto.*", "libffi.*", "libbz2.*", "libsqlite3.*", "libxkbcommon*",
    "libxcb-cursor.*", "libxcb-icccm.*", "libxcb-image.*", "libxcb-keysyms.*",
    "libxcb-render-util.*", "libxcb-util.*", "libxcb-xkb.*",
)

# Workers call functions by name, so no import leads to some modules.
hidden = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in ROOT.glob("desktop_lm/**/*.py")
]
for package in ("icu4py", "openTSNE", "sacrebleu.tokenizers"):  # likewise, or from C
    hidden += collect_submodules(package)
plugin = ["onnxruntime_ep_webgpu"] if "onnxruntime-ep-webgpu" in licences.libraries() else []

app = Analysis(
    [str(ROOT / "packaging" / "launch.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*hidden, *plugin, "safetensors.numpy"],
    binaries=[each for package in plugin for each in collect_dynamic_libs(package)],
    excludes=[*licences.strangers(), "setuptools", "pkg_resources", "tkinter", "readline", "curses"],
    # The exporter reads onnxscript's source, and rewiring.py loads one file of onnx by itself.
    module_collection_mode={"onnxscript": "pyz+py", "onnx.onnx_ml_pb2": "pyz+py"},
)


def is_used(entry):
    name, source, kind = entry
    path = PurePath(source if kind == "SYMLINK" else name).as_posix()
    return not any(fnmatch(path, pattern) for pattern in UNUSED)


if sys.platform == "linux":
    app.exclude_system_libraries(list(CARRIED))
files = list(filter(is_used, [*app.binaries, *app.datas]))
if sys.platform == "linux":
    # These links would put our Qt on the library path of a file manager that the app starts.
    files = [each for each in files if each[2] != "SYMLINK"]
    for name, source, _ in files:
        if source.startswith(("/lib", "/usr/lib")) and "/" not in name:
            licences.add_debian_notice(CONTENTS / "licences", name)
files += Tree(str(CONTENTS / "bundled"), "desktop_lm/bundled")
files += Tree(str(CONTENTS / "licences"), "licences")

# On Windows a program has a console or has none, so commands need a program of their own.
programs = {"desktop-lm": sys.platform != "darwin"}
programs |= {"Desktop LM": False} if sys.platform == "win32" else {}
icon = {"win32": CONTENTS / "icon.ico", "darwin": CONTENTS / "icon.icns"}.get(sys.platform)
code = PYZ(app.pure)
executables = [
    EXE(
        code, app.scripts, name=name, console=console, icon=icon and str(icon),
        exclude_binaries=True, upx=False,
    )
    for name, console in programs.items()
]
folder = COLLECT(*executables, files, name="desktop-lm", upx=False)

if sys.platform == "darwin":
    BUNDLE(
        folder, name="Desktop LM.app", icon=str(icon), version=__version__,
        bundle_identifier="org.desktop-lm.app", info_plist=installers.INFO_PLIST,
    )
