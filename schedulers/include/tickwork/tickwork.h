#pragma once

// All that a model, a scheduler or an embedding program needs.

#include <tickwork/config/config.h>
#include <tickwork/config/error.h>
#include <tickwork/config/option.h>
#include <tickwork/core/collector.h>
#include <tickwork/core/handle.h>
#include <tickwork/core/input.h>
#include <tickwork/core/module.h>
#include <tickwork/core/output.h>
#include <tickwork/core/param.h>
#include <tickwork/core/port_vector.h>
#include <tickwork/core/query.h>
#include <tickwork/core/registry.h>
#include <tickwork/core/results.h>
#include <tickwork/core/scheduler.h>
#include <tickwork/core/simulation.h>
#include <tickwork/core/statistic.h>
#include <tickwork/core/time.h>
#include <tickwork/core/timer.h>
#include <tickwork/core/watch.h>
#include <tickwork/schedulers/real_time_scheduler.h>
#include <tickwork/schedulers/replay_scheduler.h>
#include <tickwork/schedulers/sequential_scheduler.h>
