"""The view of 2,000 moving nodes in Chromium: the run's speed, the frame rate, and a million events as an animation."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import Bench, BenchError, Table

sys.path.append(str(Path(__file__).parents[2] / "runner/report"))
from browser import Browser  # noqa: E402

WAIT = """new Promise(done => {{
    const look = () => document.querySelector("{}")?.textContent.match({}) ? done() : setTimeout(look, 5);
    look();
}})"""
COUNT_FRAMES = """(async () => {
    const end = performance.now() + 3000;
    let frames = 0;
    while (await new Promise(requestAnimationFrame) < end) ++frames;
    return frames / 3;
})()"""


def open_page(browser: Browser, url: str) -> float:
    """Gives the seconds until the network is drawn."""
    browser.call("Emulation.setDeviceMetricsOverride", width=1280, height=760, deviceScaleFactor=1, mobile=False)
    start = time.perf_counter()
    browser.events.clear()
    browser.call("Page.navigate", url=url)
    browser.wait_for("Page.loadEventFired")
    browser.evaluate(WAIT.format("#crumbs", "/./"))
    return time.perf_counter() - start


def watch(bench: Bench, browser: Browser, command: list[str]) -> tuple[float, float]:
    """Gives the frames a second at a set speed, and then the seconds that the run takes flat out."""
    with subprocess.Popen([*command, "--view"], cwd=bench.scratch, stdout=subprocess.PIPE, text=True) as run:
        try:
            assert run.stdout
            open_page(browser, run.stdout.readline().split()[1])
            browser.evaluate("document.querySelector('#speed').value = '1 s / s'")
            browser.call("Input.dispatchKeyEvent", type="keyDown", key=" ")
            frames = browser.evaluate(COUNT_FRAMES)
            start = time.perf_counter()
            browser.call("Input.dispatchKeyEvent", type="keyDown", key="f")
            browser.evaluate(WAIT.format("#state", "/at the end/"))
            return frames, time.perf_counter() - start
        finally:
            run.send_signal(signal.SIGINT)


def run(bench: Bench) -> None:
    if not shutil.which("chromium"):
        raise BenchError("this suite needs Chromium")
    model = [str(bench.program("view")), "-s", "--network=Couriers"]
    long_run = [*model, "--sim-time-limit=400000s"]
    table = Table("what", "measured", "target", "", first_width=40)
    browser = Browser()
    try:
        writing = bench.measure([*model, "--animate", "0s..1000s", "out.html"]).seconds
        table.row("writing a million events", f"{writing:.1f} s", "3 s", bench.judge(writing <= 3))
        page = bench.scratch / "out.html"
        opening = open_page(browser, page.as_uri())
        table.row(f"opening those {page.stat().st_size / 2**20:.0f} MB", f"{opening:.1f} s", "2 s",
                  bench.judge(opening <= 2))
        frames, watched = watch(bench, browser, long_run)
        table.row("frames a second, without a GPU", f"{frames:.0f}", "30", bench.judge(frames >= 30))
    finally:
        browser.close()
    share = bench.measure(long_run).seconds / watched
    table.row("speed flat out, with the page open", f"{share:.0%}", "90%", bench.judge(share >= 0.9))
