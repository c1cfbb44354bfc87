#pragma once

#include <tickwork/embedding/simulation.h>

#include <string>
#include <string_view>

namespace tickwork {

/// From now on, what the output of that path sends is subject to these faults, in place of any that it had. An empty
/// text removes them. The result is the text of the earlier ones.
///
/// The option `inject-fault` takes the same text, in which a semicolon separates two faults:
///
///     drop chance 20% from 10s to 1min; delay 50ms towards **.pump.in; force {"level": 85}
///
/// | Word | Meaning |
/// |---|---|
/// | `drop` | The message is lost |
/// | `delay TIME` | It arrives that much later, so a message that is sent after the fault has ended can overtake it |
/// | `force JSON` | It gets this value. The fields of a class that are left out stay as they were sent |
/// | `from TIME`, `to TIME` | Only a message that is sent at or after the first time, and before the second |
/// | `chance P` | Each message with this probability, such as `0.2` or `20%` |
/// | `towards PATTERN` | Only on the way to the inputs whose paths match |
///
/// - Faults act in their order, before any channel. A collector of the output sees the message as it was sent.
/// - A chance draws from the sender's random stream 1000, so the model's own draws stay the same. With OMNeT++'s shared
///   generators, `rng-1000` must name one.
/// - The output of a compound module only passes messages on, and takes no fault. Name the output that feeds it.
///   For a module that is added during the run, the error comes when that output is connected.
/// - `towards` must match an input at the start, or at this call. That is not asked of a module that is added later.
/// - The end of the run warns of each fault whose times and `towards` no message has met, unless the fault dates from
///   before a restore.
///
/// Call it between two stepping calls. It sets the parameter `PATH.inject-fault`, so it is recorded, replayed and saved
/// in checkpoints as Simulation::setParam is. A wrong text is an Error, and changes nothing.
std::string setFault(Simulation& simulation, std::string_view outputPath, std::string_view faults);

}  // namespace tickwork
