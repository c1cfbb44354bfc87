#pragma once

#include <tickwork/tickwork.h>

#include <chrono>

#include "ledger.h"

namespace workloads {

/// A network of processes that prints its ledger at the end.
class ProcessWorkload : public tickwork::Module {
public:
    Tally getTotal() const { return ledger_.tally; }

protected:
    void see(Tag tag) { ledger_.see(simTime().sinceEpoch().to<std::chrono::nanoseconds>().count(), tag); }
    Stream makeStream(int number) const { return {static_cast<Tag>(seed_()), static_cast<Tag>(number)}; }
    static tickwork::Delay pass(std::int64_t length) { return tickwork::delay(std::chrono::nanoseconds{length}); }

    tickwork::Param<int> n{this, "n", {.doc = "the size of the workload"}};

private:
    void finish() override { ledger_.tally.print(); }

    tickwork::Param<int> seed_{this, "seed", {.defaultValue = 1}};
    Ledger ledger_;
};

}  // namespace workloads
