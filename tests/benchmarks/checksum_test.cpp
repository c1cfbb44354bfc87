// The checksums are those that other simulators give, so they pin the order of events.
#include <gtest/gtest.h>

#include "processes/process_workload.h"
#include "workloads/workload.h"

namespace {

template <class Network>
void expectTally(const char* iniFile, const char* section, std::uint64_t events, std::uint64_t checksum) {
    tickwork::Simulation simulation{tickwork::Config::fromFile(iniFile, section)};
    simulation.run();
    const workloads::Tally total = simulation.find<Network>(section).getTotal();
    EXPECT_EQ(total.events, events);
    EXPECT_EQ(total.checksum, checksum);
}

using workloads::ProcessWorkload;
using workloads::Workload;
constexpr const char* handlersIni = BENCHMARKS_FOLDER "/workloads/omnetpp.ini";
constexpr const char* processesIni = BENCHMARKS_FOLDER "/processes/omnetpp.ini";

// As on OMNeT++ and ns-3.
TEST(WorkloadChecksum, Hold) { expectTally<Workload>(handlersIni, "Hold", 9866, 0xceaa0c8a0e444ec2); }
TEST(WorkloadChecksum, Spread) { expectTally<Workload>(handlersIni, "Spread", 4548, 0x8ae77afdea4efd59); }
TEST(WorkloadChecksum, Phold) { expectTally<Workload>(handlersIni, "Phold", 23189, 0xd4c8a0dc46c4d831); }
TEST(WorkloadChecksum, Tandem) { expectTally<Workload>(handlersIni, "Tandem", 7940, 0xfba69819bf61a5da); }
TEST(WorkloadChecksum, Timeouts) { expectTally<Workload>(handlersIni, "Timeouts", 100285, 0x46fe0b26d35436c2); }
TEST(WorkloadChecksum, Clocked) { expectTally<Workload>(handlersIni, "Clocked", 20000, 0x82214de297746af8); }

// As on SimPy and SystemC.
TEST(ProcessChecksum, Sleepers) { expectTally<ProcessWorkload>(processesIni, "Sleepers", 10124, 0x00001966391af718); }
TEST(ProcessChecksum, Pipeline) { expectTally<ProcessWorkload>(processesIni, "Pipeline", 3970, 0x0004a5e60ca62899); }
TEST(ProcessChecksum, Bank) { expectTally<ProcessWorkload>(processesIni, "Bank", 7981, 0x012e54d25d8fc99a); }

}  // namespace
