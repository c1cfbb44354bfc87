"""However either side ends, nothing hangs and nothing is left."""

import gc
import os
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tickwork
from support import TICKING, is_alive, launch, start_python, wait_until


def test_an_error_of_the_model_has_the_kernels_message():
    with launch(TICKING) as sim:
        draws = sim.collect("Desk.drew")
        sim.schedule("Desk.command", "throw", at=2.5)
        for call in sim.run, sim.step, sim.finish:
            pytest.raises(tickwork.Error, call).match(r"out of paper.*t=2\.5s")
        assert len(draws.read_all()) == 2
        pytest.raises(tickwork.Error, draws.read_all).match("out of paper")
    assert not is_alive(sim.pid)


def test_an_error_that_nobody_has_seen_comes_at_the_end_of_the_block():
    with pytest.raises(tickwork.Error, match="out of paper"):
        with launch() as sim:
            sim.inject("Desk.command", "throw")
            sim.start()
            wait_until(lambda: not is_alive(sim.pid))


def test_a_crash_is_an_exception():
    with launch() as sim:
        sim.inject("Desk.command", "abort")
        pytest.raises(tickwork.Crash, sim.run).match("(?s)Aborted.*in module Desk")
        pytest.raises(tickwork.Crash, sim.step)


@pytest.mark.parametrize("arguments, message", [
    ({"network": "Dusk"}, "Desk"), ({"ini": "missing.ini"}, "missing.ini"),
    ({"options": {"**.period": "3kg"}}, "period"), ({"options": {"repeat": 2}}, "select one run")])
def test_a_run_that_cannot_start_says_why(arguments, message):
    pytest.raises(tickwork.Error, launch, **arguments).match(message)


def test_a_missing_program_is_named():
    pytest.raises(tickwork.Error, tickwork.launch, "./nothing").match("cannot start .*nothing")


def test_a_run_that_is_left_before_its_limit_is_partial_and_names_a_mistyped_key(capsys):
    with launch({**TICKING, "sim-time-limit": "10s", "**.servise": "1s"}) as sim:
        sim.run_until(5)
        assert "before sim-time-limit" in sim.finish().partial
    assert "servise" in capsys.readouterr().err


def test_runs_side_by_side_get_folders_of_their_own():
    with launch(results=True) as first, launch(results=True) as second:
        assert [Path(sim.finish().files[0]).parent.name for sim in (first, second)] == ["results", "results-2"]


@pytest.mark.parametrize("receiver", [threading.main_thread, threading.current_thread])
def test_ctrl_c_halts_a_blocking_call_and_the_run_can_go_on(receiver):
    def press_ctrl_c(later_than):
        wait_until(lambda: sim.time > later_than)
        signal.pthread_kill(receiver().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    with launch(TICKING) as sim, ThreadPoolExecutor(1) as other_thread:
        for _ in range(10):
            other_thread.submit(press_ctrl_c, sim.time + 10)
            pytest.raises(KeyboardInterrupt, sim.run)
            stood = other_thread.submit(lambda: sim.status).result()
            assert stood.state == "halted"
            sim.step()
            assert sim.time == stood.time + 1


@pytest.mark.parametrize("doing", ["pass", "sim.start()", "sim.inject('Desk.command', 'hang'); sim.start()"])
def test_a_killed_client_leaves_no_process(doing):
    with start_python(f"sim = launch(TICKING); {doing}; print(sim.pid); time.sleep(600)") as client:
        pid = int(client.stdout.readline())
        client.kill()
        wait_until(lambda: not is_alive(pid))


def test_a_killed_client_leaves_no_study():
    code = "tickwork.run_study(MODELS, options={'network': 'Desk', 'repeat': 2, **TICKING}, jobs=1)"
    with start_python(code) as client:
        children = Path(f"/proc/{client.pid}/task/{client.pid}/children")
        wait_until(lambda: list(Path().glob("results/*.tmp")))
        pid = int(children.read_text())
        client.kill()
        wait_until(lambda: not is_alive(pid))


def test_python_ends_what_it_has_left_open():
    with start_python("sim = launch(TICKING); sim.start(); print(sim.pid)") as client:
        pid = int(client.stdout.readline())
        assert client.wait() == 0 and not is_alive(pid)


def test_a_simulation_that_is_dropped_ends():
    pid = launch().pid
    gc.collect()
    wait_until(lambda: not is_alive(pid))


def play_episode(number):
    """One in three is left in the middle, and the others after the model has ended the run."""
    with launch({**TICKING, "**.endChance": 0.3, "seed-set": number % 10}) as sim:
        draws = sim.collect("Desk.drew")
        while sim.step() != "ended" and number % 3 != 0:
            pass
        return tuple(draws.read_all())


def test_many_short_episodes_repeat_and_pile_nothing_up():
    """TICKWORK_EPISODES sets how many."""
    def count_resources():
        children = Path(f"/proc/self/task/{os.getpid()}/children").read_text()
        return children, len(os.listdir("/proc/self/fd")), threading.active_count()

    tracemalloc.start()
    first = [play_episode(number) for number in range(30)]
    assert len({episode[0] for episode in first}) == 10
    gc.collect()
    resources, memory = count_resources(), tracemalloc.get_traced_memory()[0]
    for number in range(30, int(os.environ.get("TICKWORK_EPISODES", 120))):
        assert play_episode(number) == first[number % 30]
    gc.collect()
    assert count_resources() == resources
    assert tracemalloc.get_traced_memory()[0] - memory < 30_000
    tracemalloc.stop()
