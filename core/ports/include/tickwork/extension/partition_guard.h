#pragma once

#include <string_view>

namespace tickwork {

class Module;
class Partition;

/// The number of partitions of the module's simulation. It is 1 until the network is split.
int countPartitions(const Module& module);

/// The partition whose event this thread is running. Between events of a parallel run, it is the module's own.
Partition& findCallingPartition(const Module& module);

/// The one guard for a direct call into another module. It throws if the module belongs to another partition than the
/// calling code, or to another process. The error begins "cannot ACTION PATH", with ".MEMBER" if a member is named.
void requireOwnPartition(const Module& module, std::string_view action, std::string_view member = {});

namespace detail {
/// Throws the guard's error. The attempt is its first clause, and ends with the name of what is out of reach.
[[noreturn]] void refuseAcrossPartitions(std::string_view attempt);
}  // namespace detail

}  // namespace tickwork
