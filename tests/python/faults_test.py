"""Faults on connections. In Chain, `first` sends each job after 1 s to `near`, and by a link of 1 s to `far`."""

import pytest

import tickwork
from support import launch

OUT = "Chain.first.out"
FED = {"*.fed": True, "record-fingerprint": True}


def arrivals(collector):
    return [(time, job["size"]) for time, job in collector.read_all()]


@pytest.mark.parametrize("faults, near, far", [
    ("drop from 2s to 3s", [(2, 1), (4, 1), (5, 1)], [(3, 1), (5, 1)]),
    ("delay 1.5s towards *.far.in", [(2, 1), (3, 1), (4, 1), (5, 1)], [(4.5, 1)]),
    ('force {"size": 7} from 3s towards *.near.in; drop to 2s', [(3, 1), (4, 7), (5, 7)], [(4, 1), (5, 1)]),
])
def test_the_ini_file_drops_delays_and_forces(faults, near, far):
    with launch({**FED, f"{OUT}.inject-fault": faults}, "Chain") as sim:
        collectors = [sim.collect(path) for path in ("Chain.near.in", "Chain.far.in", OUT)]
        sim.run_until(5)
        assert list(map(arrivals, collectors)) == [near, far, [(2, 1), (3, 1), (4, 1), (5, 1)]]


def test_a_chance_leaves_the_models_draws_alone_and_no_collector_changes_it():
    def run(faults, collects):
        with launch({**FED, "*.first.period": "1s", f"{OUT}.inject-fault": faults}, "Chain") as sim:
            if collects:
                sim.collect(OUT)
            sim.run_until(1000)
            return sim.statistic("Chain.first.draws"), sim.query("Chain.near.served")

    draws, served = run("drop chance 20%", False)
    assert 750 < served < 850 and run("drop chance 0.2", True) == (draws, served)
    assert run("default", False) == (draws, 999)


def test_a_module_that_is_added_later_gets_its_faults():
    with launch({"*.grows": True, "*.late.out.inject-fault": "delay 10s"}, "Chain") as sim:
        sim.run_until(4)
        got = sim.collect("Chain.first.in")
        sim.inject("Chain.late.in", {"size": 3})
        sim.run_until(20)
        assert arrivals(got) == [(15, 3)]


@pytest.mark.parametrize("target", ["first", "frist"])
def test_the_end_warns_of_a_line_that_never_applied(target, capfd):
    with launch({"*.grows": True, "*.late.out.inject-fault": f"drop towards *.{target}.in"}, "Chain") as sim:
        sim.run_until(4)
        sim.inject("Chain.late.in", {"size": 3})
        sim.run_until(20)
        sim.finish()
    assert ("never applied" in capfd.readouterr().err) == (target == "frist")


def test_the_end_warns_of_a_set_fault_that_never_applied(capfd):
    with launch({**FED, f"{OUT}.inject-fault": "delay 0.5s"}, "Chain") as sim:
        with sim.fault(OUT, force={"size": 9}):
            sim.run_until(3)
        sim.set_fault(OUT, "delay 1s; drop from 100s")
        sim.run_until(6)
        sim.finish()
    [warning] = [line for line in capfd.readouterr().err.splitlines() if "never applied" in line]
    assert f"'drop from 100s' (set on {OUT})" in warning


@pytest.mark.parametrize("booth", ["early", "late"])
@pytest.mark.parametrize("has_link", [False, True])
def test_a_fault_on_a_compound_modules_output_acts_or_is_refused(booth, has_link):
    def run(pattern):
        with launch({"**.hasLink": has_link, f"{pattern}.inject-fault": "delay 10s"}, "Hall") as sim:
            got = sim.collect("Hall.in")
            sim.run_until(2)
            sim.inject(f"Hall.{booth}.desk.in", {"size": 3})
            sim.run_until(20)
            return arrivals(got)

    assert run("**.out") == run(f"*.{booth}.desk.out") == [(13 + has_link, 3)]
    with pytest.raises(tickwork.Error, match=f"(?s)inject-fault.*passes on what comes from Hall.{booth}.desk.out;"):
        run(f"*.{booth}.out")


def test_a_block_brings_the_earlier_faults_back_and_all_is_replayed(tmp_path):
    options = {**FED, f"{OUT}.inject-fault": "delay 0.5s", "input-recording-file": tmp_path / "live.rec"}
    with launch({**options, "record-input": True}, "Chain") as sim:
        got = sim.collect("Chain.near.in")
        sim.run_until(1)
        with sim.fault(OUT, force={"size": 9}):
            sim.run_until(2)
        sim.run_until(3)
        assert sim.set_fault(OUT) == "delay 0.5s"
        sim.run_until(5)
        live = sim.finish()
    assert arrivals(got) == [(2.5, 1), (3, 9), (4.5, 1), (5, 1)]
    with launch({**options, "scheduler-class": "ReplayScheduler"}, "Chain") as sim:
        sim.run_until(2)
        assert sim.query("Chain.first.served") == 2
        with pytest.raises(tickwork.Error, match="no new faults"):
            sim.set_fault(OUT, "drop")
        sim.run()
        assert sim.finish().fingerprint == live.fingerprint


@pytest.mark.parametrize("later", [None, "drop chance 50%; delay 1s", ""])
def test_a_checkpoint_keeps_faults(later):
    def go_on(sim):
        got = sim.collect("Chain.near.in")
        sim.run_until(100)
        return arrivals(got)

    options = {**FED, f"{OUT}.inject-fault": "drop chance 10%"}
    with launch(options, "Chain") as sim:
        sim.run_until(10)
        if later is not None:
            sim.set_fault(OUT, later)
        sim.run_until(20)
        sim.save("saved")
        whole = go_on(sim)
    assert (len(whole) == 80) == (later == "")
    with launch(options, "Chain") as sim:
        sim.restore("saved")
        assert go_on(sim) == whole


def test_a_parallel_run_has_the_same_faults():
    def run(options):
        with launch({**FED, "**.out.inject-fault": "drop chance 30%", **options}, "Chain") as sim:
            sim.run_until(50)
            return sim.state("Chain.far")["served_"], sim.finish().fingerprint

    sequential = run({})
    assert 20 < sequential[0] < 45
    assert run({"scheduler-class": "ParallelScheduler", "*.far.partition-id": 1, "**.partition-id": 0}) == sequential


@pytest.mark.parametrize("path, faults, message", [
    (OUT, "lose", "starts with drop, delay or force"),
    (OUT, "drop 20%", "only from, to, chance, towards can follow"),
    (OUT, "drop chance 20", "from 0 to 1"),
    (OUT, "delay", "a value must follow"),
    (OUT, "delay -1s", "negative"),
    (OUT, "drop from 2s to 1s", "later than"),
    (OUT, 'force {"sise": 1}', "size"),
    (OUT, "drop towards *.nowhere.in", "matches no input"),
    ("Chain.out", "drop", "only passes on what comes from Chain.far.out"),
    ("Chain.first.whispers", "force 1", "TICKWORK_FIELDS"),
])
def test_a_wrong_fault_is_refused(path, faults, message):
    with launch(FED, "Chain") as sim:
        with pytest.raises(tickwork.Error, match=message):
            sim.set_fault(path, faults)
        sim.run_until(3)
        assert sim.query("Chain.near.served") == 2
    with pytest.raises(tickwork.Error, match=f"(?s)inject-fault.*{message}"):
        launch({f"{path}.inject-fault": faults}, "Chain")
