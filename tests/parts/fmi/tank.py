"""The model that PythonFMU packs: a tank that is filled, and that drains through a hole."""

import math

from pythonfmu import Boolean, Fmi2Causality, Fmi2Slave, Fmi2Variability, Integer, Real, String


class Tank(Fmi2Slave):
    def __init__(self, **arguments: object) -> None:
        super().__init__(**arguments)
        self.inflow, self.hole, self.level, self.steps, self.full, self.word = 0.0, 0.1, 0.0, 0, False, "low"
        self.register_variable(Real("inflow", causality=Fmi2Causality.input))
        self.register_variable(Real("hole", causality=Fmi2Causality.parameter, variability=Fmi2Variability.tunable))
        self.register_variable(Real("level", causality=Fmi2Causality.output))
        for kind, name in (Integer, "steps"), (Boolean, "full"), (String, "word"):
            self.register_variable(kind(name, causality=Fmi2Causality.output, variability=Fmi2Variability.discrete))

    def do_step(self, current_time: float, step_size: float) -> bool:
        self.level += step_size * (self.inflow - self.hole * math.sqrt(self.level))
        self.steps += 1
        self.full = self.level > 1
        self.word = "high" if self.full else "low"
        return True
