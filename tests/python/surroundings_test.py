"""The package works in the processes that users have: with threads, forks, MPI, NumPy and an older pytest."""

import enum
import gc
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pytest

import tickwork
from support import MODELS, REAL_TIME, TICKING, launch, start_python


def test_a_forked_copy_is_refused_and_leaves_the_run_alone():
    with start_python("""
with launch(TICKING) as sim:
    sim.run_for(1)
    if os.fork() == 0:
        try:
            sim.run_for(1)
        except tickwork.Error as error:
            print(error)
        sys.exit()
    os.wait()
    print(sim.run_for(1), sim.time)
""") as python:
        refusal, parent = python.stdout.read().splitlines()
    assert "forked" in refusal and parent == "reached 2"


def test_a_default_timeout_of_sockets_does_not_end_a_long_call():
    socket.setdefaulttimeout(0.01)
    try:
        with launch(REAL_TIME) as sim:
            assert sim.run_for("150ms") == "reached"
    finally:
        socket.setdefaulttimeout(None)


def run_episode(barrier):
    with launch(results=True) as sim:
        barrier.wait(60)
        return Path(sim.finish().files[0]).parent.name


def test_threads_and_processes_that_launch_at_once_get_folders_of_their_own():
    with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as processes:
        barrier = manager.Barrier(6)
        forked = processes.map_async(run_episode, [barrier] * 2, chunksize=1)
        with ThreadPoolExecutor(4) as threads:
            folders = [*threads.map(run_episode, [barrier] * 4), *forked.get(60)]
    assert sorted(folders) == ["results", *(f"results-{place}" for place in range(2, 7))]


@pytest.mark.parametrize("options", [{}, {"no-mpi": True}])
def test_under_an_mpi_launcher_a_model_works_alone(monkeypatch, options):
    monkeypatch.setenv("PMI_SIZE", "2")
    monkeypatch.setenv("PMI_RANK", "1")
    with launch(options) as sim:
        assert sim.run_until(3) == "reached"
    assert len(tickwork.run_study(MODELS, network="Desk", options={"repeat": 2, **options}).runs) == 2


def test_a_study_without_results_touches_none_and_leaves_none(monkeypatch, tmp_path):
    Path("omnetpp.ini").write_text("[General]\nnetwork = Desk\nsim-time-limit = 3s\nrepeat = 2\n"
                                   "output-scalar-file = results/kept-${repetition}.sca\n"
                                   "**.draws.result-recording-modes = +vector\n")
    tickwork.run_study(MODELS, options=TICKING)
    before = {path: path.read_bytes() for path in Path("results").iterdir()}
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))

    results = tickwork.run_study(MODELS, options={"**.period": "500ms"}, results=False)
    with launch({"**.period": "250ms"}, run=0) as sim:
        sim.run()
    assert len(results.vectors) == 12
    assert {path: path.read_bytes() for path in Path("results").iterdir()} == before
    del results
    gc.collect()
    assert not os.listdir("scratch")


def test_variables_keep_their_names_and_text_stays_text():
    Path("omnetpp.ini").write_text(r"""[General]
network = Desk
record-csv-results = true
record-vector-results = false
description = ${self=0} ${quoted="a\"b", "c\\d"} ${code="1e3", "2" ! quoted} ${flag="true"}
""")
    runs = tickwork.run_study(MODELS).runs
    assert runs.iloc[:, 4:].to_dict("list") == {"self": [0, 0], "quoted": ['a"b', "c\\d"], "code": ["1e3", "2"],
                                                "flag": ["true", "true"]}


class Count(enum.IntEnum):
    TWO = 2


class Word(str, enum.Enum):
    SIZE = "size"
    SERVICE = "250ms"


@pytest.mark.parametrize("two", [Count.TWO, numpy.int8(2), numpy.array(2)])
def test_enums_and_numpy_values_work_wherever_plain_ones_do(two):
    options = {"**.period": "1s", "**.service": Word.SERVICE, "**.shifts": [two], "repeat": 3,
               "**.endChance": numpy.longdouble(0)}
    with launch(options, run=two, results=numpy.False_) as sim:
        done = sim.collect("Desk.out", limit=two)
        sim.schedule("Desk.in", {Word.SIZE: two}, at=numpy.longdouble(0.5))
        sim.step(two)
        assert sim.get_param("Desk.shifts") == [2] and len(sim.modules(depth=two)) == 1
        assert done.read(timeout=numpy.float32(5)) == (0.75, {"size": 2, "created": 0})
        pytest.raises(tickwork.Error, sim.set_param, "Desk.service", numpy.timedelta64("NaT")).match("cannot stand")
    assert not Path("results").exists()


def test_the_plug_in_needs_nothing_that_pytest_6_lacks():
    Path("plain_test.py").write_text(f"def test(launch): launch({str(MODELS)!r}, network='Desk')")
    code = ("import pytest\n"
            "newer = {name: vars(pytest).pop(name, None) for name in ('StashKey', 'Stash', 'Parser', 'Config')}\n"
            "import tickwork.pytest_plugin\n"
            "vars(pytest).update(newer)\n"
            "raise SystemExit(pytest.main(['-p', 'tickwork.pytest_plugin']))")
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_source_is_compiled_and_the_compilers_errors_are_raised(monkeypatch, tmp_path):
    for name, value in {"XDG_CACHE_HOME": str(tmp_path), "CXXFLAGS": "-O0", "LDFLAGS": ""}.items():
        monkeypatch.setenv(name, value)
    Path("sub").mkdir()
    Path("sub/wrong.cc").write_text("int one = undeclared;\n")
    pytest.raises(tickwork.Error, tickwork.launch, "wrong.cc", cwd="sub").match(r"wrong\.cc:1:\d+: error: .*undeclared")
    Path("loud.cpp").write_text('#include <cstdio>\nint unused = std::fclose(std::fopen("loaded", "w"));\n')
    with tickwork.launch("loud.cpp", libraries=MODELS, network="Desk", results=False) as sim:
        assert sim.run() == "idle"
    os.remove("loaded")
    assert len(tickwork.run_study(Path("loud.cpp"), libraries=MODELS, network="Desk").runs) == 1
    assert Path("loaded").exists()
