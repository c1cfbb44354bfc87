"""Stepping, input and output, and looking at a model."""

import math
import sys
import threading
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

import numpy
import pandas
import pytest

import tickwork
from support import MODELS, REAL_TIME, TICKING, launch, wait_until


@pytest.fixture
def sim():
    with launch() as simulation:
        yield simulation


def test_scheduled_and_injected_jobs_come_out_with_their_times(sim):
    done = sim.collect("Desk.out")
    sim.schedule("Desk.in", {"size": 1, "created": "1500ms"}, at="2s")
    sim.inject("Desk.in", {"size": 2})
    assert sim.run_until("5s") == "reached"
    assert sim.time == 5 and sim.query("Desk.served") == 2
    assert done.read_all() == [(1, {"size": 2, "created": 0}), (3, {"size": 1, "created": Decimal("1.5")})]
    assert done.read_all() == []


@pytest.mark.parametrize("time, seconds", [
    ("1min 0.5s", "60.5"), (0.1, "0.1"), (1e-12, "1e-12"), (timedelta(days=1, microseconds=1), "86400.000001"),
    (Decimal("123456789.000000000001"), "123456789.000000000001"), (Decimal("1E+3"), "1000"),
    (numpy.timedelta64(5, "ns"), "5e-9"), (numpy.timedelta64(5, "10ps"), "5e-11"), (numpy.timedelta64(5, "m"), "300"),
    (pandas.Timedelta("1500ns"), "1.5e-6")])
def test_times_are_exact(sim, time, seconds):
    assert sim.query("Desk.later", time) == Decimal(seconds)
    sim.run_until(time)
    assert sim.time == Decimal(seconds)


def test_values_of_every_kind_come_back(sim):
    @dataclass
    class Job:
        size: int
        created: Decimal

    echo = sim.collect("Desk.echo")
    job = {"size": 3, "created": Decimal("0.25")}
    parcel = {"weight": -math.inf, "label": b"\xff", "jobs": [job], "spare": job, "prices": {"é": 1.5},
              "either": {"index": 1, "value": Decimal("0.1")}}
    sim.inject("Desk.parcels", {**parcel, "jobs": [Job(**job)], "waits": {4: "1ms"}})
    sim.step()
    assert echo.read().message == {**parcel, "waits": [(4, Decimal("0.001"))]}


def test_a_binary_collector_gives_bytes_also_for_what_is_valid_text(sim):
    echo = sim.collect("Desk.echo", binary=True)
    labels = [b"\x01\x03", "é".encode(), b"\xc3", b"\xed\xa0\x80", b"\xc0\x80"]
    sim.inject_many("Desk.parcels", [{"label": memoryview(label), "prices": {"a": 1}} for label in labels])
    sim.run()
    assert [(parcel["label"], parcel["prices"]) for _, parcel in echo] == [(label, {b"a": 1}) for label in labels]


def test_options_may_be_numpys():
    options = {"**.shifts": numpy.arange(3), "**.period": numpy.timedelta64(5, "ns"), "record-fingerprint": numpy.True_}
    with launch(options) as sim:
        assert sim.get_param("Desk.shifts") == [0, 1, 2] and sim.next_event_time == Decimal("5e-9")


def test_an_array_of_times_and_an_empty_map_come_back(sim):
    echo = sim.collect("Desk.echo")
    times = pandas.to_timedelta(["1.5s"]).values
    sim.schedule_many("Desk.parcels", zip(times, [{"waits": {}}]))
    sim.inject_many("Desk.parcels", [{"waits": numpy.empty((0, 2), times.dtype)}, {"waits": {1: times[0]}}])
    sim.run()
    assert [(time, parcel["waits"]) for time, parcel in echo] == [(0, []), (0, [(1, 1.5)]), (1.5, [])]
    pytest.raises(tickwork.Error, sim.run_until, numpy.datetime64(5, "ns")).match("datetime64")


def test_what_the_program_could_not_parse_is_refused_and_not_waited_for(sim):
    pytest.raises(tickwork.Error, sim.inject, "Desk.command", "a\udcff").match("no character")
    pytest.raises(tickwork.Error, sim.inject, "Desk.parcels", {"weight": 10 ** 400}).match("fits no field")
    pytest.raises(tickwork.Error, sim.collect, "Desk.out", limit=math.inf).match("cannot be sent")
    assert sim.run() == "idle"


def test_ctrl_c_anywhere_in_a_read_loses_no_message():
    def interrupt(frame, event, argument):
        nonlocal calls_left
        if event == "call" and (calls_left := calls_left - 1) == 0:
            raise KeyboardInterrupt

    with launch(TICKING) as sim:
        draws = sim.collect("Desk.drew")
        read = []
        for calls_left in range(1, 60):
            sim.run_for(3)
            sys.setprofile(interrupt)
            try:
                read += draws.read_all()
            except KeyboardInterrupt:
                read += draws.read_all()
            finally:
                sys.setprofile(None)
        assert calls_left > 0, "the last read must come to its end"
        assert [time for time, _ in read] == list(range(1, 3 * 59 + 1))


def test_a_series_repeats_until_it_is_cancelled(sim):
    key = sim.schedule("Desk.in", {}, after=1, period="2s")
    sim.run_for(6)
    assert key.is_pending and key.cancel() and not key.cancel()
    assert sim.run() == "idle" and sim.query("Desk.served") == 3


def test_steps_are_events():
    with launch({**TICKING, "sim-time-limit": "10s"}) as sim:
        assert sim.next_event_time == 1
        sim.step()
        sim.step(3)
        assert sim.status == (4, 4, "reached")
        assert sim.run() == sim.step() == "limit"
        assert sim.query("Desk.later", 1) == 11
        with pytest.raises(tickwork.Error, match="takes no more input"):
            sim.inject("Desk.in", {})


def test_bulk_input_is_checked_as_a_whole(sim):
    done = sim.collect("Desk.out")
    with pytest.raises(tickwork.Error, match=r"item 1: .*size"):
        sim.inject_many("Desk.in", [{"size": 1}, {"size": 1000}])
    sim.inject_many("Desk.in", ({"size": i % 100} for i in range(3000)))
    sim.schedule_many("Desk.in", [(7, {"size": 2}), (5, {"size": 1})])
    sim.run()
    assert [(time, job["size"]) for time, job in done] == [(1, i % 100) for i in range(3000)] + [(6, 1), (8, 2)]


def test_the_model_can_be_listed_and_read():
    with launch({"**.period": timedelta(milliseconds=1500), "**.service": "exponential(1s)"}, "Office") as sim:
        assert [module.path for module in sim.modules()] == ["Office", "Office.desk[0]", "Office.desk[1]"]
        assert len(sim.modules(depth=0)) == 1
        members = sim.members("Office.desk[1]")
        assert members["in"].kind == "input" and list(members["in"].shape["fields"]) == ["size", "created"]
        assert members["later"].reply["kind"] == "time" and members["secrets"].shape is None
        assert members["service"].doc == "time for one job"
        values = [sim.get_param(f"Office.desk[0].{name}") for name in ("period", "service", "shifts", "endChance")]
        assert values == [Decimal("1.5"), "exponential(1s)", [2, 5], 0.0]
        assert math.isnan(sim.statistic("Office.desk[0].size")["mean"])
        sim.inject_many("Office.desk[0].in", [{"size": 1}, {"size": 4}])
        sim.run_until(1)
        assert sim.statistic("Office.desk[0].size")["mean"] == 2.5


@pytest.mark.parametrize("mistake, message", [
    (lambda sim: sim.inject("Desk.parcel", {}), "did you mean 'parcels'"),
    (lambda sim: sim.inject("Dsek.in", {}), "Desk"),
    (lambda sim: sim.inject("Desk.in", {"sise": 1}), "did you mean 'size'"),
    (lambda sim: sim.inject("Desk.in", {"size": "big"}), r"Job\.size: expected an integer"),
    (lambda sim: sim.inject("Desk.parcels", {"jobs": [{"size": 300}]}), r"jobs\[0\]\.size: 300 is outside the range"),
    (lambda sim: sim.inject("Desk.secrets", {}), "TICKWORK_FIELDS"),
    (lambda sim: sim.collect("Desk.whispers"), "TICKWORK_FIELDS"),
    (lambda sim: sim.collect("Desk.served"), "cannot be collected"),
    (lambda sim: sim.inject("Desk.out", {}), "is no input"),
    (lambda sim: sim.inject("Desk.in", object()), "cannot be sent"),
    (lambda sim: sim.inject("Desk.command", "x" * (17 << 20)), "16 MiB"),
    (lambda sim: sim.schedule("Desk.in", {}, at=0), "not after the current time"),
    (lambda sim: sim.schedule("Desk.in", {}, at="3kg"), "'at'"),
    (lambda sim: sim.schedule("Desk.in", {}), "'at' or 'after'"),
    (lambda sim: sim.run_until(-1), "cannot run until"),
])
def test_a_mistake_is_named_and_the_run_goes_on(sim, mistake, message):
    with pytest.raises(tickwork.Error, match=message):
        mistake(sim)
    assert sim.run() == "idle" and sim.status.events == 0


def test_a_full_collector_stops_the_call_and_loses_nothing():
    with launch(TICKING) as sim:
        draws = sim.collect("Desk.drew", limit=10)
        with pytest.raises(tickwork.Error, match="is full"):
            sim.run_until(15)
        first = draws.read_all()
        sim.run_until(15)
        assert [time for time, _ in first + draws.read_all()] == list(range(1, 16))


def test_a_full_collector_holds_a_started_run_until_it_is_read():
    with launch({**TICKING, "sim-time-limit": "500s"}) as sim:
        draws = sim.collect("Desk.drew", limit=10)
        sim.start()
        wait_until(lambda: sim.time == 11)
        assert [time for time, _ in draws] == list(range(1, 501))


def test_a_collector_that_may_fail_says_what_it_has_lost():
    with launch(TICKING) as sim:
        draws = sim.collect("Desk.drew", limit=3, when_full="fail")
        sim.run_until(10)
        assert len(draws.read_all()) == 4
        with pytest.raises(tickwork.Error, match="lost all from t=5s on"):
            draws.read_all()


def test_a_started_run_answers_and_a_halted_one_stays():
    with launch({**REAL_TIME, "realtimescheduler-scaling": 100}) as sim:
        done = sim.collect("Desk.out")
        sim.start()
        with pytest.raises(TimeoutError):
            done.read(timeout=0.01)
        sim.inject("Desk.in", {"size": 7})
        assert sim.query("Desk.served") == 1 and sim.status.state == "running"
        assert done.read(timeout=60).message["size"] == 7
        sim.halt()
        stood_at = sim.time
        assert sim.query("Desk.later", 0) == stood_at and sim.status[::2] == (stood_at, "halted")
        with pytest.raises(tickwork.Error, match="not going"):
            done.read()


def test_a_started_run_with_no_events_goes_on_when_input_comes(sim):
    done = sim.collect("Desk.out")
    sim.start()
    wait_until(lambda: sim.status.state == "idle")
    sim.inject("Desk.in", {})
    assert done.read().time == 1


def test_another_thread_can_query_and_halt_a_blocking_call():
    with launch(TICKING) as sim:
        states = []
        runner = threading.Thread(target=lambda: states.append(sim.run()))
        runner.start()
        wait_until(lambda: sim.query("Desk.later", 0) > 100)
        with pytest.raises(tickwork.Error, match="another call"):
            sim.step()
        sim.halt()
        runner.join()
        assert states == ["halted"]


def test_a_parallel_run_gives_the_same_and_takes_no_input():
    def draw(options):
        with launch({**TICKING, "sim-time-limit": "2000s", **options}, "Office") as sim:
            draws = sim.collect("Office.desk[1].drew")
            sim.run_until(5)
            if options:
                for refused in sim.step, lambda: sim.inject("Office.desk[0].in", {}):
                    pytest.raises(tickwork.Error, refused).match("parallel")
                pytest.raises(tickwork.Error, sim.query, "Office.desk[0].served").match("parallel")
            sim.start()
            return list(draws), sim.statistic("Office.desk[0].draws")

    parallel = {"scheduler-class": "ParallelScheduler", "*.desk[0].partition-id": 0, "*.desk[1].partition-id": 1}
    assert draw(parallel) == draw({})


def test_a_library_is_loaded_by_the_program_on_the_path():
    with tickwork.launch(MODELS, network="Desk") as sim:
        sim.inject("Desk.in", {})
        done = sim.collect("Desk.out")
        sim.run()
        outcome = sim.finish()
    assert outcome.scalars["Desk", "served"] == 1 and outcome.partial is None
    assert outcome.files == ["results/General-#0.sca"]
    assert len(done.read_all()) == 1 and sim.status == (1, 1, "finished")


def test_state_is_read_as_it_stands(sim):
    assert sim.state("Desk") == {"served_": 0, "latest_": None}
    sim.inject("Desk.in", {"size": 4, "created": 0.5})
    sim.step()
    assert sim.state() == {"served_": 1, "latest_": {"size": 4, "created": Decimal("0.5")}}


@pytest.mark.parametrize("is_going", [False, True])
def test_a_parameter_can_be_changed(is_going):
    with launch({**REAL_TIME, "realtimescheduler-scaling": 1000}) as sim:
        done = sim.collect("Desk.out")
        if is_going:
            sim.start()
        pytest.raises(tickwork.Error, sim.set_param, "Desk.period", "1s").match("period")
        pytest.raises(tickwork.Error, sim.set_param, "Desk.service", "1kg").match("service")
        sim.set_param("Desk.service", timedelta(seconds=3))
        assert (sim.status.state == "running") == is_going
        sim.inject_many("Desk.in", [{}])
        sent_by = sim.query("Desk.later", 0)
        sim.start()
        assert sim.get_param("Desk.service") == "3s" and done.read(timeout=60).time <= sent_by + 3


def test_a_restored_run_goes_on_as_the_saved_one():
    def go_on(sim):
        draws = sim.collect("Desk.drew")
        sim.run_until(20)
        return draws.read_all(), sim.state(), sim.statistic("Desk.draws")

    with launch(TICKING) as first, launch(TICKING) as second:
        first.schedule("Desk.in", {}, at=3, period=5)
        first.run_until(10)
        first.save("warm.state")
        pytest.raises(tickwork.Error, first.restore, "warm.state").match("must come first")
        pytest.raises(tickwork.Error, second.restore, "cold.state").match("cold.state")
        second.restore("warm.state")
        assert second.time == 10 and go_on(second) == go_on(first)
