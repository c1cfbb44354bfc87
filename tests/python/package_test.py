"""The ways to install the package. pip uses the system's build tools, so that no network is needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import BUILD, ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--no-cache-dir", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-build-isolation"]


def call(*command, **arguments):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **arguments).stdout


def check_installation(folder):
    assert (folder / "tickwork/py.typed").exists()
    Path("empty").mkdir()
    Path("empty/one_test.py").write_text("import tickwork\ndef test(launch): print(tickwork.__file__)")
    output = call(sys.executable, "-m", "pytest", "-s", cwd="empty", env={**os.environ, "PYTHONPATH": str(folder)})
    assert str(folder) in output


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_pip_installs_it(way, tmp_path):
    source = shutil.copytree(ROOT / "python", tmp_path / "source/python")
    if way == "wheel":
        call(*PIP, "wheel", *OFFLINE, source)
        source = next(tmp_path.glob("tickwork-*-py3-none-any.whl"))
    if way == "git":
        git = ["git", "-C", "source", "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in ["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]:
            call(*git, *command)
        source = f"git+{source.parent.as_uri()}#subdirectory=python"
    call(*PIP, "install", *OFFLINE, "--target", "site", source)
    check_installation(tmp_path / "site")


def test_cmake_installs_it(tmp_path):
    call("cmake", "--install", BUILD / "python", "--prefix", tmp_path / "prefix")
    check_installation(next(tmp_path.glob("prefix/**/tickwork")).parent)
