"""The studies of studies/ on SimPy: simpy_studies.py STUDY RUNS, in the folder that has the tables.

It prints the mean of one result over the runs, which the suite compares with Tickwork's.
"""

import csv
import random
import statistics
import sys
from collections import deque
from collections.abc import Callable, Generator
from typing import Any

import simpy

Process = Generator[Any, Any, None]
Columns = dict[str, list[float]]


def read_columns(path: str) -> Columns:
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    return {name: [float(cell) for cell in cells] for name, cells in zip(header, zip(*rows))}


class Step:
    def __init__(self, env: simpy.Environment, capacity: int, duration: Callable[[], float]) -> None:
        self.env, self.staff, self.duration = env, simpy.Resource(env, capacity), duration
        self.waits: list[float] = []
        self.times: list[float] = []  # of service, for the utilisation

    def serve(self) -> Process:
        start = self.env.now
        with self.staff.request() as request:
            yield request
            self.waits.append(self.env.now - start)
            self.times.append(self.duration())
            yield self.env.timeout(self.times[-1])


def run_treatment_centre(rng: random.Random, tables: Columns) -> dict[str, float]:
    """Time is in minutes."""
    env = simpy.Environment()
    steps = [Step(env, 1, lambda: rng.expovariate(1 / 3)), Step(env, 1, lambda: rng.lognormvariate(1.57, 0.28)),
             Step(env, 3, lambda: rng.gauss(16, 1.7)), Step(env, 1, lambda: rng.lognormvariate(2.58, 0.11)),
             Step(env, 2, lambda: rng.expovariate(1 / 90)), Step(env, 1, lambda: rng.lognormvariate(3.4, 0.07))]
    stays: dict[bool, list[float]] = {False: [], True: []}

    def visit(is_trauma: bool) -> Process:
        arrival = env.now
        path = steps[4:] if is_trauma else steps[1:4 if rng.random() < 0.6 else 3]
        for step in steps[0], *path:
            yield from step.serve()
        stays[is_trauma].append(env.now - arrival)

    def door() -> Process:
        rates = tables["patients"]
        peak = max(rates)
        while True:
            yield env.timeout(rng.expovariate(peak / 60))
            if rng.random() * peak < rates[int(env.now // 60) % len(rates)]:
                env.process(visit(rng.random() < 0.12))

    env.process(door())
    env.run(19 * 60)
    results = {f"{kind}{i}": statistics.fmean(values or [0]) for i, step in enumerate(steps)
               for kind, values in (("wait", step.waits), ("time", step.times))}
    return {**results, "traumaStay": statistics.fmean(stays[True] or [0]), "checked": statistics.fmean(stays[False])}


class Facility:
    """Time is in days."""

    def __init__(self, env: simpy.Environment, supplier: "Facility | None", base_stock: float,
                 draw_delay: Callable[[], float]) -> None:
        self.env, self.supplier, self.draw_delay = env, supplier, draw_delay
        self.base_stock = self.stock = self.position = base_stock
        self.wanted = self.sold = 0.0
        self.on_hand: list[float] = []
        self.orders: deque[tuple[Facility, float]] = deque()

    def sell(self, rng: random.Random, history: list[float]) -> Process:
        while True:
            yield self.env.timeout(1)
            wanted = rng.choice(history)
            sold = min(wanted, self.stock)
            self.stock -= sold
            self.position -= sold
            self.wanted += wanted
            self.sold += sold
            self.on_hand.append(self.stock)

    def review(self) -> Process:
        assert self.supplier
        while True:
            yield self.env.timeout(1)
            if self.position <= self.base_stock / 2:
                self.supplier.orders.append((self, self.base_stock - self.position))
                self.position = self.base_stock
                self.supplier.fill_orders()

    def fill_orders(self) -> None:
        while self.orders and (not self.supplier or self.stock >= self.orders[0][1]):
            customer, amount = self.orders.popleft()
            self.stock -= amount
            self.position -= amount
            self.env.process(customer.receive(amount))

    def receive(self, amount: float) -> Process:
        yield self.env.timeout(3 + self.draw_delay())
        self.stock += amount
        self.fill_orders()


def run_supply_chain(rng: random.Random, tables: Columns) -> dict[str, float]:
    env = simpy.Environment()
    sites = [Facility(env, None, 600, lambda: 0)]
    for number, (supplier, base_stock) in enumerate([(0, 3000), (1, 600), (1, 1600), (3, 600), (3, 600)], 1):
        sites.append(Facility(env, sites[supplier], base_stock, lambda: rng.choice(tables["delay [d]"])))
        env.process(sites[-1].sell(rng, tables[f"site{number}"]))
        env.process(sites[-1].review())
    env.run(600.5)
    results = {f"onHand{i}": statistics.fmean(site.on_hand) for i, site in enumerate(sites[1:])}
    return {**results, "checked": sites[5].sold / sites[5].wanted}


def main(study: str, runs: str) -> None:
    run, files = {"TreatmentCentre": (run_treatment_centre, ["arrivals.csv"]),
                  "SupplyChain": (run_supply_chain, ["demand.csv", "delays.csv"])}[study]
    tables = {name: column for file in files for name, column in read_columns(file).items()}
    print(statistics.fmean(run(random.Random(seed), tables)["checked"] for seed in range(int(runs))))


if __name__ == "__main__":
    main(*sys.argv[1:])
