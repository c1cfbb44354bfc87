"""The Python samples, and the examples of the manual."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tickwork
from support import BUILD, ROOT


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def run_pytest(*arguments):
    return run_python("-m", "pytest", "-p", "tickwork.pytest_plugin", "-p", "no:cacheprovider",
                      "--tickwork-recordings=.", *arguments)


def test_the_test_bench(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "samples/test_bench"), prepend=":")
    assert "2 passed" in run_pytest(ROOT / "samples/test_bench")


def test_the_controller_holds_the_volume_and_repeats():
    command = ROOT / "samples/reservoir/controller.py", BUILD / "samples/reservoir/reservoir"
    outputs = {run_python(*command), run_python(*command)}
    assert len(outputs) == 1 and 0 < float(re.search(r"within (\S+) litres", outputs.pop())[1]) < 15


def test_the_plot_of_the_study_agrees_with_theory():
    output = run_python(ROOT / "samples/line/plot_study.py", BUILD / "samples/line/line", "sim-time-limit=700s")
    load, mean, _, theory = map(float, output.splitlines()[3].split())
    assert load == 0.3 and abs(mean / theory - 1) < 0.1
    assert Path("delay.png").read_bytes().startswith(b"\x89PNG")


def test_the_examples_of_the_manual():
    Path("line").symlink_to(BUILD / "samples/line/line")
    ini = (ROOT / "samples/line/omnetpp.ini").read_text()
    Path("omnetpp.ini").write_text(ini.replace("5000s", "300s"))
    examples = re.findall(r"(?<!-->)\n```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(examples) == 3
    command = ["./line", "--scheduler-class=RealTimeScheduler", "--control-socket=line.sock", "--result-dir=live"]
    with subprocess.Popen(command) as live:
        try:
            run_python("-c", "\n".join(examples))
        finally:
            live.terminate()


def test_the_modbus_plant(monkeypatch):
    monkeypatch.setenv("PATH", str(BUILD / "samples/modbus"), prepend=":")
    if not shutil.which("mbpoll") or not shutil.which("modbus_controller"):
        pytest.skip("it needs mbpoll and libmodbus")
    assert "10 passed" in run_pytest(ROOT / "samples/modbus")


def test_the_tutorial_and_the_page_on_lock_step(monkeypatch):
    def find_blocks(page, language):
        return re.findall(f"\n```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)

    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    for name, language in ("plant.cpp", "cpp"), ("omnetpp.ini", "ini"), ("oven_test.py", "python"):
        Path(name).write_text("\n".join(find_blocks("tutorial-bench.md", language)))
    assert "2 passed" in run_pytest("oven_test.py")
    run_python("-c", "\n".join(["import tickwork", *find_blocks("lock-step.md", "python")]))
    assert len(tickwork.run_study("plant.cpp").runs) == 1
