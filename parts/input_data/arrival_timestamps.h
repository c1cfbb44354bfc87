#pragma once

#include <tickwork/model/table.h>

#include <string>
#include <vector>

namespace tickwork {

/// The mean number of timestamps in each step of a period. Periods count from a Monday at 00:00.
std::vector<double> foldTimestamps(const Table& table, const std::string& column, Duration step, Duration period);

}  // namespace tickwork
