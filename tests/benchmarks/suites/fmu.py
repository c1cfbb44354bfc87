"""A step of a small FMU beside FMPy's simulate_fmu, which .ci/run installs in build/fmi-tools."""

import math
import platform
import re
import zipfile
from pathlib import Path

from harness import ROOT, Bench, BenchError, Measurement, Table

PYTHON = ROOT / "build/fmi-tools/bin/python"
STEP = 1 / 64
# The FMU has only the functions that a run needs.
WITH_FMPY = """
import os, sys, fmpy
from fmpy.simulation import instantiate_fmu
folder = fmpy.extract(sys.argv[1], os.path.abspath("unpacked"))
instance = instantiate_fmu(folder, fmpy.read_model_description(folder), require_functions=False)
rows = fmpy.simulate_fmu(folder, fmu_instance=instance, stop_time=float(sys.argv[2]),
                         output_interval=float(sys.argv[3]), start_values={"k": 2}, output=["x"])
print("rows", len(rows), "last", rows[-1]["x"])
"""
DESCRIPTIONS = {2: """
<fmiModelDescription fmiVersion="2.0" modelName="Probe" guid="plain">
  <CoSimulation modelIdentifier="probe" canHandleVariableCommunicationStepSize="true"/>
  <ModelVariables>
    <ScalarVariable name="x" valueReference="3" causality="output" initial="exact"><Real start="0"/></ScalarVariable>
    <ScalarVariable name="k" valueReference="2" causality="parameter" variability="fixed">
      <Real start="0"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure><Outputs><Unknown index="1"/></Outputs></ModelStructure>
</fmiModelDescription>""", 3: """
<fmiModelDescription fmiVersion="3.0" modelName="Probe" instantiationToken="plain">
  <CoSimulation modelIdentifier="probe" canHandleVariableCommunicationStepSize="true" hasEventMode="true"
                mightReturnEarlyFromDoStep="true"/>
  <ModelVariables>
    <Float64 name="time" valueReference="0" causality="independent"/>
    <Float64 name="x" valueReference="3" causality="output" initial="exact" start="0"/>
    <Float64 name="k" valueReference="2" causality="parameter" variability="fixed" start="0"/>
  </ModelVariables>
  <ModelStructure><Output valueReference="3"/></ModelStructure>
</fmiModelDescription>"""}


def pack(bench: Bench, version: int) -> Path:
    path = bench.scratch / f"probe{version}.fmu"
    folder = "linux64" if version == 2 else f"{platform.machine()}-linux"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", DESCRIPTIONS[version].strip())
        archive.write(bench.program("libprobe.so"), f"binaries/{folder}/probe.so")
        archive.writestr("resources/deep/note.txt", "")
    return path


def verify(run: Measurement) -> None:
    (rows, last), = re.findall(r"rows (\d+) last (\S+)", run.output)
    if not math.isclose(float(last), 2 * STEP * (int(rows) - 1)):
        raise BenchError(f"the FMU's output is {last} after {rows} rows")


def time_step(bench: Bench, command, steps: int) -> float:
    """The difference of two runs leaves out starting the program and loading the FMU."""
    short, long = bench.compare([command(count * STEP) for count in (64, 64 + steps)], verify)
    return (long.seconds - short.seconds) / steps


def run(bench: Bench) -> None:
    table = Table("FMU", "ns a step", "FMPy", "ratio", "speed")
    for version in 2, 3:
        fmu = pack(bench, version)
        ours = time_step(bench, lambda limit: [
            bench.program("fmu_step"), "--network=FmuStep", f'--*.plant.file="{fmu}"', f"--*.plant.step={STEP}s",
            "--*.plant.k=2", f"--sim-time-limit={limit}s"], 3_200_000)
        cells = ["-", "-", "-"]
        if PYTHON.exists():
            theirs = time_step(bench, lambda limit: [PYTHON, "-c", WITH_FMPY, fmu, limit, STEP], 128_000)
            cells = [f"{theirs * 1e9:.0f}", f"{theirs / ours:.1f}", bench.judge(theirs >= 20 * ours)]
        table.row(f"FMI {version}", f"{ours * 1e9:.0f}", *cells)
