"""Tickwork against FMPy and PythonFMU. It runs in the build folder that has the exported FMUs."""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import unittest
from pathlib import Path

import fmpy
import numpy
from fmpy.simulation import instantiate_fmu
from fmpy.validation import validate_fmu

HERE = Path(__file__).parent
EXPORTED = ["depot2.fmu", "depot3.fmu"]
# Three orders at the start, of 1.25 s each.
ORDERS = {"start_values": {"orders": 3, "extra": "1s", "label": "é\"\\"}, "output_interval": 1}


class OtherTools(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_fmpy_validates_the_exported_fmus(self) -> None:
        for fmu in EXPORTED:
            self.assertEqual(validate_fmu(fmu), [])
            variables = {each.name: each for each in fmpy.read_model_description(fmu).modelVariables}
            self.assertEqual(variables["label"].start, '<a & "b">')
            self.assertEqual((variables["base"].start, variables["base"].unit), ("0.25", "s"))

    def test_fmpy_simulates_them(self) -> None:
        for fmu in EXPORTED:
            rows = fmpy.simulate_fmu(fmu, output=["backlog"], **ORDERS)
            self.assertEqual(rows.tolist(), [(0, 3), (1, 3), (2, 2), (3, 1), (4, 0), (5, 0)])

    def test_fmpy_sees_each_change_at_its_time_by_early_return(self) -> None:
        for use_event_mode in False, True:
            rows = fmpy.simulate_fmu("depot3.fmu", output=["backlog"], early_return_allowed=True,
                                     use_event_mode=use_event_mode, **ORDERS).tolist()
            self.assertLessEqual({(1.25, 2), (2.5, 1), (3.75, 0)}, set(rows))

    def test_fmpy_takes_a_state_from_one_instance_to_another(self) -> None:
        folder = fmpy.extract("depot3.fmu", str(self.scratch))
        description = fmpy.read_model_description(folder)
        reference = {each.name: [each.valueReference] for each in description.modelVariables}
        first, second = (instantiate_fmu(folder, description) for _ in range(2))

        def backlogs(instance: fmpy.fmi3.FMU3Slave, start: int) -> list[int]:
            return [instance.doStep(time, 1) and instance.getInt32(reference["backlog"])[0]
                    for time in range(start, start + 10)]

        first.enterInitializationMode()
        first.setString(reference["label"], ["é\"\\"])
        first.setInt32(reference["orders"], [100])
        first.exitInitializationMode()
        backlogs(first, 0)
        state = first.getFMUState()
        expected = backlogs(first, 10)
        self.assertGreater(expected[0], expected[-1])
        first.setFMUState(state)
        self.assertEqual(backlogs(first, 10), expected)
        second.setFMUState(second.deserializeFMUState(first.serializeFMUState(state)))
        self.assertEqual(backlogs(second, 10), expected)
        self.assertEqual(second.getString(reference["shipped"]), ["é\"\\"])

    def test_an_exported_fmu_needs_only_the_runtimes_of_c_and_cpp(self) -> None:
        binary, = Path(fmpy.extract("depot3.fmu", self.scratch)).glob("binaries/*/depot3.so")
        needed = re.findall(r"(\S+)\.so\S* => (.*)", subprocess.check_output(["ldd", binary], text=True))
        outside = {name for name, place in needed if not place.startswith(str(self.scratch))}
        self.assertEqual(outside, {"libc", "libm", "libgcc_s", "libstdc++"})

    def test_an_fmu_of_pythonfmu_gives_the_same_values_as_in_fmpy(self) -> None:
        subprocess.run([sys.executable, "-B", "-m", "pythonfmu", "build", "-f", HERE / "tank.py"], cwd=self.scratch,
                       check=True)
        inflow = numpy.array([(0, 1.5), (1.9, 1.5), (2, 0.25), (8, 0.25)], dtype=[("time", float), ("inflow", float)])
        theirs = fmpy.simulate_fmu(str(self.scratch / "Tank.fmu"), stop_time=8, output_interval=0.125, input=inflow,
                                   start_values={"hole": 0.7}, output=["level", "steps", "full"])

        # Such an FMU expects the program that loads it to have a Python inside.
        python = Path(sys.prefix, "lib", f"libpython{sysconfig.get_python_version()}.so")
        environment = {"LD_PRELOAD": str(python), "PYTHONHOME": sys.prefix, "XDG_CACHE_HOME": str(self.scratch)}
        output = subprocess.check_output(
            [os.environ["TICKWORK"], HERE / "tank_bench.cpp", "--network=TankBench", '--*.tank.file="Tank.fmu"',
             "--*.tank.step=125ms", "--*.tank.hole=0.7", "--sim-time-limit=8.001s"],
            cwd=self.scratch, env=os.environ | environment, text=True)
        ours = [(float(level), int(steps), full == "1", word)
                for level, steps, full, word in re.findall(r"^row (\S+) (\d+) (\d) (\w+)", output, re.MULTILINE)]
        self.assertEqual(len(ours), 65)
        self.assertEqual(ours, [(level, steps, full, "high" if full else "low")
                                for _, level, steps, full in theirs.tolist()])


if __name__ == "__main__":
    unittest.main()
