// The checksums are those that OMNeT++ and ns-3 give, so they pin the order of events.
#include <gtest/gtest.h>

#include "workloads/workload.h"

namespace {

void expectTally(const char* section, std::uint64_t events, std::uint64_t checksum) {
    tickwork::Simulation simulation{tickwork::Config::fromFile(WORKLOADS_INI, section)};
    simulation.build();
    simulation.run();
    const workloads::Tally total = simulation.find<workloads::Workload>(section).getTotal();
    EXPECT_EQ(total.events, events);
    EXPECT_EQ(total.checksum, checksum);
}

TEST(WorkloadChecksum, Hold) { expectTally("Hold", 9866, 0xceaa0c8a0e444ec2); }
TEST(WorkloadChecksum, Spread) { expectTally("Spread", 4548, 0x8ae77afdea4efd59); }
TEST(WorkloadChecksum, Phold) { expectTally("Phold", 23189, 0xd4c8a0dc46c4d831); }
TEST(WorkloadChecksum, Tandem) { expectTally("Tandem", 7940, 0xfba69819bf61a5da); }
TEST(WorkloadChecksum, Timeouts) { expectTally("Timeouts", 100285, 0x46fe0b26d35436c2); }
TEST(WorkloadChecksum, Clocked) { expectTally("Clocked", 20000, 0x82214de297746af8); }

}  // namespace
