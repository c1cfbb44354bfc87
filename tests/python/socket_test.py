"""Attaching to a run, and the protocol as a client in another language meets it."""

import contextlib
import json
import os
import socket
import stat
import subprocess
import time
from pathlib import Path

import pytest

import tickwork
from support import MODELS, PROGRAM, REAL_TIME, TICKING, launch, wait_until

COMMAND = [PROGRAM, "-s", "-l", MODELS, "--network=Desk", "--**.period=1s", "--record-fingerprint=true"]
LIVE = ["--scheduler-class=RealTimeScheduler", "--realtimescheduler-scaling=200"]


@contextlib.contextmanager
def serve(*flags):
    with subprocess.Popen([*COMMAND, "--control-socket=run.sock", *flags], stdout=subprocess.PIPE, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


@pytest.fixture
def talk():
    """Sends bytes to a standing run, and gives the next reply."""
    with serve("--control-wait=true"), tickwork.attach("run.sock", timeout=60), socket.socket(socket.AF_UNIX) as peer:
        peer.connect("run.sock")
        with peer.makefile("rb") as replies:
            def exchange(message):
                peer.sendall((message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n")
                return json.loads(replies.readline())

            yield exchange


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def test_watching_and_leaving_do_not_change_the_run():
    alone = subprocess.run([*COMMAND, "--sim-time-limit=20s"], stdout=subprocess.PIPE, text=True, check=True).stdout
    with serve("--sim-time-limit=20s", "--control-wait=true", *LIVE) as run:
        with tickwork.attach("run.sock", timeout=60) as sim:
            assert stat.S_IMODE(os.stat("run.sock").st_mode) == 0o600
            draws = sim.collect("Desk.drew")
            sim.run_until(2)
            assert draws.read().time == 1 and sim.statistic("Desk.draws")["count"] == 2
            sim.halt()
        assert run.stdout.read() == alone and "Fingerprint" in alone and run.wait() == 0
    assert not os.path.exists("run.sock")


def test_a_watched_run_ends_by_itself_and_hands_over_what_was_collected():
    with serve("--sim-time-limit=50s", "--control-wait=true") as run, tickwork.attach("run.sock", timeout=60) as sim:
        draws = sim.collect("Desk.drew")
        sim.start()
        assert run.wait() == 0
        assert len(list(draws)) == 50 and sim.status == (50, 50, "finished")


def test_two_clients_steer_one_run():
    with serve(*LIVE) as run, tickwork.attach("run.sock", timeout=60) as first, tickwork.attach("run.sock") as second:
        first.inject("Desk.in", {})
        assert second.query("Desk.served") == 1
        assert "while running" in second.finish().partial and run.wait() == 2
        pytest.raises(tickwork.Error, first.step).match("has finished")


def test_a_standing_run_obeys_a_signal():
    with serve("--control-wait=true") as run, tickwork.attach("run.sock", timeout=60) as sim:
        sim.step()
        run.terminate()
        assert run.wait() == 2 and sim.finish().partial == "interrupted"


def test_only_a_stale_socket_is_replaced():
    def refusal():
        return subprocess.run([*COMMAND, "--control-socket=run.sock"], stderr=subprocess.PIPE, text=True).stderr

    Path("run.sock").write_text("notes")
    assert "is no socket" in refusal() and Path("run.sock").read_text() == "notes"
    os.remove("run.sock")
    for _ in range(2):  # The first is killed, and leaves its socket.
        with serve("--control-wait=true"), tickwork.attach("run.sock", timeout=60):
            assert "in use" in refusal()


def test_a_descriptor_must_be_a_unix_socket():
    run = subprocess.run([*COMMAND, "--control-descriptor=2"], stderr=subprocess.PIPE, text=True)
    assert run.returncode == 1 and "not a Unix stream socket" in run.stderr
    pytest.raises(tickwork.Error, tickwork.attach, "run.sock", timeout=0).match("cannot attach to run.sock")


def test_bad_lines_get_errors_and_leave_the_run_alone(talk):
    for line, code, words in [
        (b'{"jsonrpc": ', -32700, "not JSON"), (b'"\xff"', -32700, "not JSON"), (b"[]", -32600, "a batch has"),
        (json.dumps(request("step")).encode() + b"\0junk", -32700, "zero byte"),
        (request("step", count=1.5), -32602, "whole number"), (request("step", count=1e30), -32602, "whole number"),
        (b"3", -32600, "looks like"), ({**request("step"), "id": {}}, -32600, "looks like"),
        (b"[" * 100_000, -32600, "nested"), (b" " * (17 << 20) + b"1", -32600, "16 MiB"),
        (request("stpe"), -32601, "'step'"), (request("step", cuont=1), -32602, "did you mean 'count'"),
        (request("step", count=-1), -32602, "whole number"), ({**request("step"), "params": [1]}, -32602, "by name"),
        (request("cancel", key=5), 1, "no key 5"), (request("read", collector=5), 1, "no collector 5"),
    ]:
        error = talk(line)["error"]
        assert error["code"] == code and words in error["message"]
    assert talk(request("step", id="a")) == {"jsonrpc": "2.0", "id": "a",
                                             "result": {"time": "1", "events": 1, "state": "reached"}}


def test_numbers_mean_what_json_says(talk):
    status = b'{"jsonrpc": "2.0", "method": "status", "params": {}, "id": %d}'
    assert talk(status % (2**64 + 1))["id"] == 2**64 + 1
    replies = talk(b'[{"x": {"id": 0.5}}, 7, %s, %s]' % (status % -(10**30 + 1), status % 3))
    assert [reply["id"] for reply in replies] == [None, None, -(10**30 + 1), 3]
    assert talk(b'{"jsonrpc": "2.0", "id": 1, "method": "step", "params": {"count": 1.0E+1}}')["result"]["events"] == 10


def test_a_batch_is_done_in_order_and_a_notification_gets_no_reply(talk):
    notification = {"jsonrpc": "2.0", "method": "step"}
    replies = talk([request("run", until="3s"), notification, request("query", 2, path="Desk.later", value=0), 4])
    assert [reply["id"] for reply in replies] == [1, 2, None] and replies[1]["result"] == {"value": "4"}


def test_a_client_that_stops_sending_still_gets_its_replies():
    with serve(*LIVE), tickwork.attach("run.sock", timeout=60) as sim, socket.socket(socket.AF_UNIX) as peer:
        peer.connect("run.sock")
        peer.sendall(json.dumps(request("run", after="2s")).encode())
        peer.shutdown(socket.SHUT_WR)
        with peer.makefile("rb") as replies:
            assert json.loads(replies.read())["result"]["state"] == "reached"
        assert sim.status.state == "reached"


def test_a_client_that_does_not_read_holds_nobody_up():
    with serve(*LIVE), tickwork.attach("run.sock", timeout=60) as sim, socket.socket(socket.AF_UNIX) as peer:
        peer.connect("run.sock")
        peer.settimeout(0.3)
        with pytest.raises(TimeoutError):
            while True:
                peer.sendall(json.dumps(request("status", "x" * 10_000)).encode() + b"\n")
        then = sim.time
        wait_until(lambda: sim.time > then + 2)


def test_a_query_is_answered_when_many_events_share_its_instant():
    with launch({**TICKING, "*.desks": 500}, network="Office") as sim:
        sim.start()
        assert [sim.query("Office.desk[0].served") for _ in range(20)] == [0] * 20


@pytest.mark.parametrize("advance", [lambda sim: sim.run_for("100ms"), lambda sim: sim.step()])
def test_the_time_that_a_real_time_run_stands_is_not_lag(advance):
    with launch({**REAL_TIME, "**.period": "100ms"}) as sim:
        advance(sim)
        time.sleep(0.3)
        start = time.monotonic()
        advance(sim)
        assert time.monotonic() - start >= 0.1
