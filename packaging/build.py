"""Build the app that needs no Python, and this system's installer and portable archive.

Like start.py, it first sets up .venv if this Python lacks what it needs.
"""

import argparse
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import start


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--gpt2", action="store_true", help="include GPT-2, from your library or the hub")
    add("--catalogue", type=Path, metavar="FOLDER", help="take the corpora and suites from here")
    add("--app-only", action="store_true", help="make no installer and no archive")
    add("--output", type=Path, default=start.ROOT / "dist", metavar="FOLDER", help="default: dist")
    add("--work", type=Path, default=start.ROOT / "build", metavar="FOLDER", help="default: build")
    return parser.parse_args()


def build(options: argparse.Namespace) -> None:
    import contents
    import installers

    work, output = options.work.resolve() / "desktop-lm", options.output.resolve()
    contents.gather(work / "contents", options.catalogue, with_gpt2=options.gpt2)
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
    freeze += ["--workpath", str(work), "--distpath", str(output)]
    specification = start.ROOT / "packaging" / "app.spec"
    subprocess.run([*freeze, specification, "--", work / "contents"], check=True)
    print(f"The app is in {output}")
    if not options.app_only:
        for path in installers.make(output, work / "contents", with_gpt2=options.gpt2):
            print(f"{path.name}: {path.stat().st_size / 1e6:,.0f} MB")


def main() -> int:
    options = parse()
    if not all(map(find_spec, ("desktop_lm", "PyInstaller", "spdx"))):
        start.set_up("package")
        return subprocess.call([start.PYTHON, *sys.argv]) if start.provide_qt_libraries() else 1
    from desktop_lm.errors import UserError, explain

    try:
        build(options)
    except (UserError, OSError, subprocess.CalledProcessError) as error:
        start.say(f"The build failed. {explain(error)}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
