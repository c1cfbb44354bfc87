#pragma once

// The configuration of the live run, which a recording keeps so that a replay can take it over or compare with it.

#include "replay/records.h"

namespace tickwork::detail {

/// The entries that shape a run's events. Those that choose the scheduler, the end or the result files are left out.
SettingsRecord recordSettings(const Config& config);

/// Adds the live run's entries that this configuration lacks, each at its old place among those that both have. An
/// entry stays out if the configuration gives its key a value that the live run did not have.
Config addLiveSettings(const Config& config, const SettingsRecord& live);

}  // namespace tickwork::detail
