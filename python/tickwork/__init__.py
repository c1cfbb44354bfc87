"""Drives Tickwork simulations, and reads their results.

    with tickwork.launch("./line") as sim:
        done = sim.collect("Line.server[1].out")
        sim.run_until("5s")
        for time, job in done.read_all(): ...

    frame = tickwork.run_study("./line", config="Study").scalars
"""

from ._activities import read_activities
from ._collector import Collector, Sourced, Timed
from ._errors import Crash, Error, PartialRunWarning
from ._hold import Hold
from ._inputs import EventKey
from ._launching import attach, launch, run_study
from ._results import Results, read_results
from ._simulation import Lateness, Member, Module, Outcome, Simulation, Status

__version__ = "0.3.0"
__all__ = ["Collector", "Crash", "Error", "EventKey", "Hold", "Lateness", "Member", "Module", "Outcome",
           "PartialRunWarning", "Results", "Simulation", "Sourced", "Status", "Timed", "attach", "launch",
           "read_activities", "read_results", "run_study"]
