"""The process workloads on SimPy: simpy_processes.py NETWORK N SEED LIMIT, with the limit in nanoseconds."""

import math
import sys
from collections.abc import Generator
from typing import Any

import simpy

MASK = 2**64 - 1
Process = Generator[Any, Any, None]


class Stream:
    """As in workloads/arithmetic.h."""

    def __init__(self, seed: int, number: int) -> None:
        self.state = (seed << 32) + number

    def exponential(self, mean: float) -> int:
        z = self.state = (self.state + 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        return 1 + int(-mean * math.log((((z ^ z >> 31) >> 11) + 1) * 2.0**-53))


class Workloads:
    def __init__(self, n: int, seed: int) -> None:
        self.env = simpy.Environment()
        self.n, self.seed = n, seed
        self.steps = self.checksum = 0

    def see(self, tag: int) -> None:
        self.steps += 1
        self.checksum += self.env.now * (tag + 1)

    def sleepers(self) -> list[Process]:
        def sleeper(number: int) -> Process:
            stream = Stream(self.seed, number)
            while True:
                yield self.env.timeout(stream.exponential(1e6))
                self.see(number)

        return [sleeper(i) for i in range(self.n)]

    def pipeline(self) -> list[Process]:
        stores = [simpy.Store(self.env) for _ in range(self.n)]

        def source() -> Process:
            stream = Stream(self.seed, 0)
            for serial in range(sys.maxsize):
                yield self.env.timeout(stream.exponential(1e6))
                self.see(serial)
                yield stores[0].put(serial)

        def worker(k: int) -> Process:
            stream = Stream(self.seed, k + 1)
            while True:
                job = yield stores[k].get()
                yield self.env.timeout(stream.exponential(8e5))
                self.see(job)
                if k + 1 < self.n:
                    yield stores[k + 1].put(job)

        return [source(), *map(worker, range(self.n))]

    def bank(self) -> list[Process]:
        tellers = simpy.Resource(self.env, self.n)

        def visit(serial: int, service: int, patience: int) -> Process:
            with tellers.request() as request:
                is_served = request in (yield request | self.env.timeout(patience))
                if is_served:
                    yield self.env.timeout(service)
            self.see(2 * serial + (not is_served))

        def door() -> Process:
            stream = Stream(self.seed, 0)
            for serial in range(sys.maxsize):
                yield self.env.timeout(2 * stream.exponential(5e5 / self.n))
                self.env.process(visit(serial, 2 * stream.exponential(4.75e5), 2 * stream.exponential(1e6) + 1))

        return [door()]


def main(network: str, n: str, seed: str, limit: str) -> None:
    workloads = Workloads(int(n), int(seed))
    for process in getattr(workloads, network.lower())():
        workloads.env.process(process)
    # It stops before the events of the time that it is given.
    workloads.env.run(until=int(limit) + 1)
    print(f"events {workloads.steps} checksum {workloads.checksum & MASK:016x}")


if __name__ == "__main__":
    main(*sys.argv[1:])
