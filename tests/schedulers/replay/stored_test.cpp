#include "stored/recording-1/depot.h"
#include "support/errors.h"
#include "support/script.h"

namespace {

const std::string storedRecording = STORED_FOLDER "/recording-1/depot.rec";

struct StoredReplay {
    explicit StoredReplay(const std::string& lines = {})
        : sim(support::ini(fmt::format("sim-time-limit = 3s\nrecord-fingerprint = true\n"
                                       "scheduler-class = ReplayScheduler\ninput-recording-file = \"{}\"\n{}",
                                       storedRecording, lines))) {}

    tickwork::Simulation sim;
    stored::Depot& depot = sim.build<stored::Depot>();
};

TEST(StoredRecording, Version1ReplaysToItsFingerprint) {
    StoredReplay replay;
    replay.sim.run();
    replay.sim.finish();
    EXPECT_EQ(replay.sim.getFingerprint(), "ea939bf8cf70d85e");
    EXPECT_THAT(
        replay.depot.notes,
        testing::ElementsAre("series 6@0.5s", "delivery 0@0.5s", "one-off 3@1s", "bell 0@1s", "series 6@1s",
                             "delivery 1@1s", "delivery 0@1s", "injected 7@1.25s", "series 6@1.5s", "delivery 0@1.5s",
                             "audit 9@1.75s", "delivery 10@1.75s", "keyed 4@2s", "audit 8@2s", "delivery 1@2s",
                             "delivery 0@2s", "bell 0@2.5s", "delivery 0@2.5s", "delivery 1@3s", "delivery 0@3s"));
}

}  // namespace
