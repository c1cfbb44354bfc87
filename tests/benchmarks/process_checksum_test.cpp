// The checksums are those that SimPy and SystemC give.
#include <gtest/gtest.h>

#include "processes/process_workload.h"

namespace {

void expectLedger(const char* section, std::uint64_t steps, std::uint64_t checksum) {
    tickwork::Simulation simulation{tickwork::Config::fromFile(PROCESSES_INI, section)};
    simulation.run();
    const workloads::Tally total = simulation.find<workloads::ProcessWorkload>(section).getTotal();
    EXPECT_EQ(total.events, steps);
    EXPECT_EQ(total.checksum, checksum);
}

TEST(ProcessChecksum, Sleepers) { expectLedger("Sleepers", 10124, 0x00001966391af718); }
TEST(ProcessChecksum, Pipeline) { expectLedger("Pipeline", 3970, 0x0004a5e60ca62899); }
TEST(ProcessChecksum, Bank) { expectLedger("Bank", 7981, 0x012e54d25d8fc99a); }

}  // namespace
