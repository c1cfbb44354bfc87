#include "town.h"

TICKWORK_REGISTER_CLASS(town::Town);
