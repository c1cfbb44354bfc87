"""A PI controller that keeps the reservoir at 500 litres, in lock step with it: controller.py PROGRAM"""

import sys

import tickwork

TARGET = 500
errors = []
integral = 0.0

with tickwork.launch(sys.argv[1], network="Reservoir", results=False) as plant:
    while plant.time < 600:
        error = TARGET - plant.query("Reservoir.volume")
        integral = min(max(integral + 0.1 * error, 0), 20)
        plant.inject("Reservoir.pump", 0.6 * error + integral)
        plant.run_for("1s")
        errors.append(abs(error))

print(f"after the first two minutes, the volume stayed within {max(errors[120:]):.1f} litres of {TARGET}")
