"""What a test bench needs: holds, predicates, and ways to look at the model."""

import threading

import pytest

import tickwork
from support import MODELS, PROGRAM, REAL_TIME, TICKING, launch, start

LOCK_STEP = {"scheduler-class": "LockStepScheduler"}


def sizes(collector):
    return [(time, job["size"]) for time, job in collector.read_all()]


@pytest.mark.parametrize("is_started", [False, True])
def test_time_waits_for_a_hold(is_started):
    with launch({**LOCK_STEP, **TICKING}) as sim, sim.hold("solver") as hold:
        got = sim.collect("Desk.in")
        if is_started:
            sim.start()
        for second in range(1, 4):
            hold.schedule("Desk.in", {"size": second}, after=1)
            assert hold.advance_to(second)
            assert sim.time == second and sim.query("Desk.served") == second
        hold.inject("Desk.in", {"size": 9})
        assert hold.wait()
        assert sizes(got) == [(1, 1), (2, 2), (3, 3), (3, 9)]
        assert sim.status.state == ("running" if is_started else "reached")
        with pytest.raises(tickwork.Error, match="cannot advance"):
            hold.advance_to(2)


def test_parties_come_in_the_order_of_their_names():
    with launch(LOCK_STEP) as sim, sim.hold("b") as b, sim.hold("a") as a:
        got = sim.collect("Desk.in")
        b.schedule_many("Desk.in", [(1, {"size": 2})])
        waiter = threading.Thread(target=b.advance_to, args=[1])
        waiter.start()
        a.schedule("Desk.in", {"size": 1}, at=1)
        assert a.advance_to(1)
        waiter.join()
        assert sizes(got) == [(1, 1), (1, 2)]


def test_a_wait_ends_with_the_run_or_at_a_full_collector():
    with launch({**LOCK_STEP, **TICKING, "sim-time-limit": "9s"}) as sim, sim.hold("solver") as hold:
        drew = sim.collect("Desk.drew", limit=2)
        with pytest.raises(tickwork.Error, match="is full"):
            hold.advance_to(5)
        drew.close()
        assert hold.wait() and sim.time == 5
        assert not hold.advance_to(10) and not hold.advance_to(11)


def test_a_hold_is_refused_or_fails_the_run_by_name():
    with launch() as sim, pytest.raises(tickwork.Error, match="LockStepScheduler"):
        sim.hold("solver")
    with launch({**LOCK_STEP, "lockstep-timeout": "50ms"}) as sim:
        sim.hold("sleeper")
        with pytest.raises(tickwork.Error, match="held at t=0s by 'sleeper'"):
            sim.hold("solver").advance_to(1)


def test_a_client_that_leaves_with_a_hold_fails_the_run():
    with start([PROGRAM, "-l", MODELS, "--network=Desk", "--scheduler-class=LockStepScheduler", "-m",
                "--control-socket=run.sock", "--control-wait=true"]) as process:
        with tickwork.attach("run.sock", timeout=60) as sim:
            assert sim.hold("solver").advance_to(1)
        assert "the party 'solver' has failed" in process.communicate(timeout=60)[0]


def test_run_until_a_predicate():
    with launch(TICKING) as sim:
        sim.schedule("Desk.in", {}, after=1.5, period=1.5)
        assert sim.run_until(lambda: sim.query("Desk.served") == 2, within="1min") == "matched" and sim.time == 3
        sim.run_until(lambda: sim.query("Desk.served") >= 3, every="2s")
        assert sim.time == 5
        with pytest.raises(TimeoutError, match="t=7.25s"):
            sim.run_until(lambda: False, within="2250ms")
        assert sim.time == 7.25
    with launch() as sim, pytest.raises(tickwork.Error, match="idle"):
        sim.run_until(lambda: False)


def test_collect_a_pattern_and_a_statistic():
    with launch({"*.fed": True}, "Chain") as sim:
        inputs, samples = sim.collect("Chain.*.in"), sim.collect("Chain.far.size")
        sim.run_until(2)
        sim.inject_many("Chain.far.in", [{"size": 4}, {"size": 5}])
        sim.run_for(0)
        assert [(time, path) for time, path, _ in inputs.read_all()] == [
            (1, "Chain.first.in"), (2, "Chain.near.in"), (2, "Chain.first.in"), (2, "Chain.far.in"),
            (2, "Chain.far.in")]
        assert samples.read_all() == [(2, 4), (2, 5)]
        with pytest.raises(tickwork.Error, match="matches nothing"):
            sim.collect("**.nothing")
        states = sim.states()
        assert [states[f"Chain.{name}"]["served_"] for name in ("first", "near", "far")] == [2, 1, 2]
        assert list(sim.states("Chain.far")) == ["Chain.far"]


def test_speed_and_lateness():
    with launch({**REAL_TIME, **TICKING}) as sim:
        sim.speed = 1000
        sim.run_until(20)
        assert sim.speed == 1000 and sim.lateness.events == 20
        with pytest.raises(tickwork.Error, match="has a port"):
            sim.port("Desk")
    with launch() as sim, pytest.raises(tickwork.Error, match="RealTimeScheduler"):
        sim.lateness


def test_the_state_has_the_continuous_variables():
    with launch({}, "Tank") as sim:
        sim.run_until(1.5)
        assert sim.state() == {"water.litres": pytest.approx(7)}
        assert sim.states() == {"Tank": sim.state()}
