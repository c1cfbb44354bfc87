"""Drives Tickwork simulations, and reads their results.

    with tickwork.launch("./line") as sim:
        done = sim.collect("Line.server[1].out")
        sim.run_until("5s")
        for time, job in done.read_all(): ...

    frame = tickwork.run_study("./line", config="Study").scalars
"""

from ._activities import read_activities
from ._collector import Collector, Timed
from ._errors import Crash, Error, PartialRunWarning
from ._launching import attach, launch, run_study
from ._results import Results, read_results
from ._simulation import EventKey, Member, Module, Outcome, Simulation, Status

__version__ = "0.2.0"
__all__ = ["Collector", "Crash", "Error", "EventKey", "Member", "Module", "Outcome", "PartialRunWarning", "Results",
           "Simulation", "Status", "Timed", "attach", "launch", "read_activities", "read_results", "run_study"]
