#pragma once
// What the process workloads compute, shared by the Tickwork and the SystemC versions.

#include "workloads/arithmetic.h"

namespace workloads {

/// A sum of what was seen and when, which is the same however ties fall.
struct Ledger {
    Tally tally;

    void see(std::int64_t time, Tag tag) {
        ++tally.events;
        tally.checksum += static_cast<std::uint64_t>(time) * (tag + 1);
    }
};

/// What the bank's door draws for each customer, in this order. Only a patience is odd, so it never ties.
struct Customer {
    explicit Customer(Stream& stream)
        : service(2 * stream.exponential(4.75e5)), patience(2 * stream.exponential(1e6) + 1) {}

    std::int64_t service;
    std::int64_t patience;
};

}  // namespace workloads
