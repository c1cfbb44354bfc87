"""Headless Chromium, driven over a pipe with the DevTools protocol. TICKWORK_CHROMIUM names the program."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--remote-debugging-pipe"]


class Browser:
    """One tab. `problems` collects the page's exceptions and whatever it tries to load besides itself."""

    def __init__(self) -> None:
        self.scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.downloads = Path(self.scratch.name, "downloads")
        command = [os.environ.get("TICKWORK_CHROMIUM", "chromium"), *FLAGS,
                   f"--user-data-dir={self.scratch.name}/profile"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # Chromium does not start as root without it.
        # The protocol's descriptors are 3 and 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *command],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.calls = 0
        self.events: list[dict[str, Any]] = []
        self.problems: list[Any] = []
        self.session = None
        self.call("Browser.setDownloadBehavior", behavior="allowAndName", downloadPath=str(self.downloads),
                  eventsEnabled=True)
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in "Page", "Runtime", "Network":
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()
        self.scratch.cleanup()

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            chunk = self.process.stdout.read(1 << 20)
            if not chunk:
                raise EOFError("Chromium has ended")
            self.unread += chunk
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        method = message.get("method")
        if method == "Runtime.exceptionThrown" or (
                method == "Network.requestWillBeSent" and message["params"]["type"] != "Document"):
            self.problems.append(message["params"])
        if method:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        if self.session:
            request["sessionId"] = self.session
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def wait_for(self, method: str, **params: Any) -> Any:
        while True:
            while not self.events:
                self.receive()
            event = self.events.pop(0)
            if event["method"] == method and params.items() <= event["params"].items():
                return event["params"]

    def evaluate(self, script: str) -> Any:
        result = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True,
                           userGesture=True)
        if "exceptionDetails" in result:
            raise RuntimeError(result["exceptionDetails"])
        return result["result"].get("value")

    def settle(self) -> None:
        """Charts are drawn in the frames after they come into view."""
        self.evaluate("(async () => { for (let i = 0; i < 3; ++i) await new Promise(requestAnimationFrame); })()")

    def open(self, path: Path, width: int = 1280, height: int = 2400) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        self.wait_for("Page.loadEventFired")
        self.settle()

    def select(self, selector: str, value: str = "e.textContent") -> list[Any]:
        """Evaluates `value` for each element `e` that the selector finds."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {value})")

    def press(self, card: str, label: str) -> None:
        self.evaluate(f"[...document.querySelectorAll({json.dumps(card + ' button')})]"
                      f".find(button => button.textContent === {json.dumps(label)}).click()")

    def save(self, card: str, label: str) -> str:
        self.press(card, label)
        name = self.wait_for("Browser.downloadProgress", state="completed")["guid"]
        return (self.downloads / name).read_text(encoding="utf-8")

    def locate(self, selector: str) -> Any:
        self.select(selector, "e.scrollIntoView()")
        self.settle()
        return self.select(selector, "e.getBoundingClientRect().toJSON()")[0]

    def drag(self, selector: str, start: float, end: float, rise: float = 0) -> None:
        """With the mouse, between two fractions of the element's width, and up from its middle by a fraction of its
        height. If that is no way at all, it only points."""
        box = self.locate(selector)
        steps = [("mousePressed", start, 0.0), ("mouseMoved", end, rise), ("mouseReleased", end, rise)]
        is_drag = start != end or rise != 0
        for kind, along, up in [("mouseMoved", start, 0.0), *steps * is_drag]:
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + along * box["width"],
                      y=box["y"] + (0.5 - up) * box["height"], button="left" if is_drag else "none", clickCount=1)
        self.settle()

    def touch(self, selector: str, *fractions: float) -> None:
        """A tap at a fraction of the element's width, or a swipe through several."""
        box = self.locate(selector)
        for step, along in enumerate(fractions):
            point = {"x": box["x"] + along * box["width"], "y": box["y"] + box["height"] / 2}
            self.call("Input.dispatchTouchEvent", type="touchMove" if step else "touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()
