#pragma once

// All that a model, a scheduler or an embedding program needs.

#include <tickwork/config/config.h>
#include <tickwork/config/error.h>
#include <tickwork/config/option.h>
#include <tickwork/embedding/collector.h>
#include <tickwork/embedding/handle.h>
#include <tickwork/embedding/results.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/scheduler.h>
#include <tickwork/model/any_of.h>
#include <tickwork/model/condition.h>
#include <tickwork/model/input.h>
#include <tickwork/model/link.h>
#include <tickwork/model/look.h>
#include <tickwork/model/module.h>
#include <tickwork/model/output.h>
#include <tickwork/model/param.h>
#include <tickwork/model/port_vector.h>
#include <tickwork/model/query.h>
#include <tickwork/model/registry.h>
#include <tickwork/model/resource.h>
#include <tickwork/model/signal.h>
#include <tickwork/model/statistic.h>
#include <tickwork/model/store.h>
#include <tickwork/model/table.h>
#include <tickwork/model/tank.h>
#include <tickwork/model/task.h>
#include <tickwork/model/time.h>
#include <tickwork/model/timer.h>
#include <tickwork/model/topology.h>
#include <tickwork/model/wait_queue.h>
#include <tickwork/model/watch.h>
#include <tickwork/schedulers/real_time_scheduler.h>
#include <tickwork/schedulers/replay_scheduler.h>
#include <tickwork/schedulers/sequential_scheduler.h>
