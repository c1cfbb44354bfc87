"""Starts a program with --view, and makes the calls that its page makes."""

import http.client
import json
import signal
import subprocess
import urllib.parse
from pathlib import Path
from typing import Any

from program import BUILD, PATIENCE, PROGRAM, ROOT, ProgramTest

POST = """\
[General]
network = Post
sim-time-limit = 20s
record-fingerprint = true
[Random]
**.gap = exponential(0.5s)
[Live]
extends = Random
scheduler-class = RealTimeScheduler
[Swarm]
network = Swarm
"""


class Refusal(Exception):
    pass


class ViewTest(ProgramTest):
    command = [PROGRAM, "-l", BUILD / "tests/runner/libview_models.so"]

    def setUp(self) -> None:
        self.folder = self.make_folder()
        (self.folder / "omnetpp.ini").write_text(POST)

    def find_sample(self, name: str, program: str) -> Path:
        if not (BUILD / "samples").exists():
            self.skipTest("this build has no samples")
        return BUILD / "samples" / name / program

    def choose_sample(self, name: str) -> None:
        self.command = [self.find_sample(name, name), ROOT / "samples" / name / "omnetpp.ini", "--result-dir=results"]

    def view(self, *arguments: Any) -> None:
        self.process = self.launch("-s", "--view", *arguments, stdout=subprocess.PIPE)
        self.addCleanup(self.close)
        self.url = next(line for line in self.process.stdout if line.startswith("View: ")).split()[1]

    def close(self) -> str:
        """Presses Ctrl-C, and gives the rest of the output."""
        if self.process.returncode is not None:
            return ""
        self.process.send_signal(signal.SIGINT)
        return str(self.process.communicate(timeout=PATIENCE)[0])

    def request(self, body: str | None = None, query: str | None = None, **headers: str) -> tuple[int, str]:
        url = urllib.parse.urlsplit(self.url)
        connection = http.client.HTTPConnection(url.netloc, timeout=PATIENCE)
        try:
            connection.request("GET" if body is None else "POST", f"/?{url.query if query is None else query}", body,
                               headers)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def call(self, method: str, **params: Any) -> Any:
        [reply] = json.loads(self.request(json.dumps([[method, params]]))[1])
        if "error" in reply:
            raise Refusal(reply["error"])
        return reply["result"]

    def settle(self) -> Any:
        self.wait_until(lambda: not self.call("timeline")["is_running"])
        return self.call("timeline")

    def go(self, **goal: Any) -> Any:
        self.call("go", **goal)
        return self.settle()["shown"]

    def read_number(self, module: str, name: str) -> float:
        return float(self.call("numbers", path=module)[name])
