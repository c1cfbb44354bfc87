"""Runs the study of the line, and draws the mean delay against the load: plot_study.py PROGRAM [KEY=VALUE]..."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt

import tickwork

results = tickwork.run_study(sys.argv[1], ini=Path(__file__).with_name("omnetpp.ini"), config="Study",
                             results="results", options=dict(word.split("=", 1) for word in sys.argv[2:]))
delays = results.scalars.query("name == 'delay:mean'").groupby("load")["value"].agg(["mean", "sem"])
delays["theory"] = 0.160 / (1 - delays.index) + 0.001
print(delays)

plt.plot(delays.index, delays["theory"], label="theory")
plt.errorbar(delays.index, delays["mean"], delays["sem"], fmt="o", label="simulated, with its standard error")
plt.xlabel("load")
plt.ylabel("mean delay (s)")
plt.legend()
plt.savefig("delay.png")
