#include <tickwork/model/registry.h>
#include <tickwork/schedulers/sequential_scheduler.h>

namespace tickwork {

TICKWORK_REGISTER_CLASS(SequentialScheduler);

}  // namespace tickwork
