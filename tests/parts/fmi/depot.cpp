#include "depot.h"

TICKWORK_REGISTER_CLASS(Depot);
