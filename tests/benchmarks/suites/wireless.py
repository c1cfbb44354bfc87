"""Mobile sensors with CSMA/CA beside ns-3's lr-wpan, and the cost of a frame as the field grows at one density."""

import math
import re

from harness import ROOT, Bench, Measurement, Table

SQUARE_METRES_EACH = 8000
# lr-wpan's noise, the SINR at which its error model loses half of these frames, and the power at which it starts to
# receive, and so finds the channel busy.
AS_LR_WPAN = ["--*.air.noise=-106.99dBm", "--**.minSinr=-1.5dB", "--**.sensitivity=-108.49dBm",
              "--**.carrierThreshold=-111.99dBm"]


def side_for(sensors: int) -> float:
    return math.sqrt(sensors * SQUARE_METRES_EACH)


def our_command(bench: Bench, sensors: int, interval: float, limit: float) -> list[object]:
    side = side_for(sensors)
    return [bench.program("sensor_field"), ROOT / "samples/sensor_field/omnetpp.ini", f"--result-dir={bench.scratch}",
            f"--*.sensors={sensors}", f"--**.width={side}m", f"--**.height={side}m", f"--sim-time-limit={limit}s",
            f"--**.interval=exponential({interval}s)", *AS_LR_WPAN]


def count(run: Measurement, name: str) -> int:
    """The first such line is that of the whole network."""
    return int(re.findall(rf"\b{name} +count (\d+)", run.output)[0])


def race(bench: Bench) -> None:
    """The delivery ratio is the receptions of a reading, over those at a load so light that none collide."""
    table = Table("500 sensors", "heard by", "ns-3", "delivered", "ns-3", "us a frame", "ns-3", "ratio", "speed")
    unloaded: list[float] = []
    for interval, limit in (1000, 6000), (1, 6), (0.1, 1):
        ns3 = [bench.program("ns3_sensor_field"), "--n=500", f"--side={side_for(500)}", f"--interval={interval}",
               f"--limit={limit}"]
        runs = [*bench.compare([our_command(bench, 500, interval, limit)]), bench.measure(ns3)]
        hearers = [count(run, "received") / count(run, "taken") for run in runs]
        unloaded = unloaded or hearers
        ours, theirs = (run.seconds * 1e6 / count(run, "taken") for run in runs)
        table.row(f"every {interval} s", *(f"{each:.1f}" for each in hearers),
                  *(f"{each / most:.3f}" for each, most in zip(hearers, unloaded)), f"{ours:.0f}", f"{theirs:.0f}",
                  f"{theirs / ours:.1f}", bench.judge(theirs >= 20 * ours))


def grow(bench: Bench) -> None:
    """A small field has more of its sensors near a border, so the cost is given for each radio that a frame reaches."""
    table = Table("sensors", "us a frame", "reaches", "ns each", "peak MB", "growth")
    costs = []
    for sensors in 500, 5000, 50_000:
        # The difference of two runs leaves out building the field and writing its results.
        short, long = bench.compare([our_command(bench, sensors, 1, frames / sensors) for frames in (1000, 41_000)])
        frames = count(long, "sent") - count(short, "sent")
        causes = "received", "lostToWeakSignal", "lostToInterference", "lostWhileSending"
        reached = sum(count(long, cause) for cause in causes) / count(long, "sent")
        cost = (long.seconds - short.seconds) * 1e6 / frames
        costs.append(cost / reached)
        table.row(sensors, f"{cost:.0f}", f"{reached:.0f}", f"{1000 * costs[-1]:.0f}", f"{long.megabytes:.0f}",
                  bench.judge(costs[-1] <= 2 * costs[0]))


def run(bench: Bench) -> None:
    if bench.selects("Race") and bench.has_program("ns3_sensor_field"):
        race(bench)
    if bench.selects("Growth"):
        grow(bench)
