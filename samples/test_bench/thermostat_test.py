from tickwork.pytest_plugin import Launcher


def test_heats_for_a_minute(launch: Launcher) -> None:
    sim = launch("thermostat", network="Thermostat")
    heater = sim.collect("Thermostat.heater")
    sim.schedule("Thermostat.temperature", 18.5, at="5s")
    sim.run_until("64s")
    assert sim.query("Thermostat.isHeating")
    sim.run_for("1s")
    assert heater.read_all() == [(5, True), (65, False)]


def test_in_real_time(launch: Launcher) -> None:
    sim = launch("thermostat", network="Thermostat", options={
        "scheduler-class": "RealTimeScheduler", "realtimescheduler-scaling": 200,
        "realtimescheduler-wait-when-idle": True})
    heater = sim.collect("Thermostat.heater")
    sim.start()
    sim.inject("Thermostat.temperature", 18.5)
    on, off = heater.read(timeout=10), heater.read(timeout=10)
    assert (on.message, off.message, off.time - on.time) == (True, False, 60)
