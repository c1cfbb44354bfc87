#include "clocked.h"
#include "hold.h"
#include "phold.h"
#include "tandem.h"
#include "timeouts.h"

namespace workloads {

TICKWORK_REGISTER_CLASS(Hold);
TICKWORK_REGISTER_CLASS(Spread);
TICKWORK_REGISTER_CLASS(Phold);
TICKWORK_REGISTER_CLASS(Tandem);
TICKWORK_REGISTER_CLASS(Timeouts);
TICKWORK_REGISTER_CLASS(Clocked);

}  // namespace workloads
