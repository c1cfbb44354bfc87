// With this, the thermostat is a program that Python can drive.

#include "thermostat.h"

TICKWORK_REGISTER_CLASS(Thermostat);
