import importlib.util
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path, monkeypatch):
    specification = importlib.util.spec_from_file_location("start", ROOT / "packaging/start.py")
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    monkeypatch.setattr(module, "VENV", tmp_path)
    return module


@pytest.mark.parametrize(
    ("settings", "from_pytorch"),
    [
        ("", True),
        ("global.timeout='9'", True),
        (":env:.find-links='/w'", False),
        ("global.index-url='x'", False),
    ],
)
def test_linux_gets_the_cpu_build_unless_pip_has_its_own_sources(
    start, monkeypatch, settings, from_pytorch
):
    commands = []
    monkeypatch.setattr(start, "PYTHON", Path(sys.executable))
    monkeypatch.setattr(start, "run", lambda *command, failure: commands.append(command))
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(
        subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, settings)
    )
    start.set_up("")
    assert (start.TORCH_FOR_CPU in commands[0]) == from_pytorch
    commands.clear()
    start.set_up("")
    assert not commands
    start.set_up("test")
    assert any(".[webgpu,test]" in command for command in commands)
    for extras, cuda in (("", True), ("test", False)):  # once chosen, CUDA stays
        commands.clear()
        start.set_up(extras, cuda=cuda)
        assert any(start.TORCH_FOR_CUDA in command for command in commands) == from_pytorch
        assert commands[-2][-1].startswith("onnxruntime-gpu[cuda,cudnn]==")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
def test_without_the_right_to_install_it_prints_the_one_command(start, monkeypatch, capsys):
    monkeypatch.setattr(start, "missing_libraries", lambda: ["libxcb-cursor.so.0"])
    monkeypatch.setattr(start.shutil, "which", lambda tool: tool == "apt-get")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert not start.provide_qt_libraries()
    assert (
        'sudo sh -c "apt-get update; apt-get install -y libxcb-cursor0"' in capsys.readouterr().err
    )


def test_every_requirement_is_pinned_within_its_range():
    lines = (ROOT / "packaging/pinned.txt").read_text().splitlines()[1:]
    pins = {
        canonicalize_name(name): version for name, version in (line.split("==") for line in lines)
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["test"]
    ):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
    assert pins["torch"] == "2.13.0"


def test_a_wheel_runs_outside_the_checkout_with_its_models_and_resources(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "from desktop_lm.cli.commands import run; from desktop_lm.gui.examples import examples;"
        "assert examples().menu; run(['list']); run(['generate', 'Melville trigram', 'Call me'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path / "site", capture_output=True
    )
    assert bytes(tmp_path / "site/desktop_lm/bundled/models/austen-trigram") in done.stdout
    assert b"Call me" in done.stdout
