#include <tickwork/config/option.h>
#include <tickwork/model/registry.h>
#include <tickwork/schedulers/sequential_scheduler.h>

namespace tickwork {
namespace {

const Option schedulerClassOption{{.name = "scheduler-class",
                                   .type = OptionType::String,
                                   .defaultValue = "SequentialScheduler",
                                   .doc = "The registered class that decides when each event runs."}};

}  // namespace

TICKWORK_REGISTER_CLASS(SequentialScheduler);

}  // namespace tickwork
