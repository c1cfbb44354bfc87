#include "stored/recording-1/depot.h"
#include "support/errors.h"
#include "support/script.h"

namespace {

std::string pathOfVersion(int version) { return fmt::format(STORED_FOLDER "/recording-{}/depot.rec", version); }

struct StoredReplay {
    explicit StoredReplay(const std::string& lines = {}, int version = 1)
        : sim(support::ini(fmt::format("sim-time-limit = 3s\nrecord-fingerprint = true\n"
                                       "scheduler-class = ReplayScheduler\ninput-recording-file = \"{}\"\n{}",
                                       pathOfVersion(version), lines))) {}

    tickwork::Simulation sim;
    stored::Depot& depot = sim.build<stored::Depot>();
};

class StoredRecordingInMode : public testing::TestWithParam<std::tuple<std::string, int>> {};
INSTANTIATE_TEST_SUITE_P(All, StoredRecordingInMode,
                         testing::Combine(testing::Values("exact", "stimulus"), testing::Values(1, 2, 3)));

TEST_P(StoredRecordingInMode, ReplaysToItsFingerprint) {
    const auto& [mode, version] = GetParam();
    StoredReplay replay{"replay-mode = " + mode, version};
    EXPECT_EQ(replay.sim.getConfig().variable("seedset"), mode == "stimulus" && version == 3 ? "7" : "0");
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

TEST(StoredRecording, Version1FeedsAChangedModel) {
    using namespace std::chrono_literals;
    const auto change = [](StoredReplay& replay) {
        tickwork::Module::connect(replay.depot.add<stored::Supplier>("third", 100ms).out, replay.depot.delivery);
    };
    StoredReplay exact;
    change(exact);
    EXPECT_THAT(support::errorOf([&] { exact.sim.run(); }), support::mentions("another model", "3 modules"));

    StoredReplay replay{"replay-mode = stimulus"};
    change(replay);
    testing::internal::CaptureStderr();
    replay.sim.run();
    replay.sim.finish();
    EXPECT_THAT(testing::internal::GetCapturedStderr(), support::mentions("series was cancelled", "t=1.75s"));
    std::erase_if(replay.depot.notes, [](const std::string& note) { return note.starts_with("delivery"); });
    EXPECT_THAT(replay.depot.notes, testing::UnorderedElementsAre(
                                        "series 6@0.5s", "one-off 3@1s", "bell 0@1s", "series 6@1s", "injected 7@1.25s",
                                        "series 6@1.5s", "audit 9@1.75s", "keyed 4@2s", "audit 8@2s", "bell 0@2.5s"));
    EXPECT_FALSE(replay.sim.getResults().isPartial());
}

TEST(StoredRecording, Version1IsListedAndHasNoOutputToCompare) {
    std::string text;
    tickwork::listRecording(pathOfVersion(1), [&text](std::string_view line) { text += line; });
    EXPECT_THAT(text, support::mentions("version 1", "Depot.order stored::Order<03000000", "Depot.delivery 10\n",
                                        "cancel", "every 1.5s", "simulation time limit reached"));
    EXPECT_THAT(support::errorOf([] { StoredReplay{"replay-compare-output = true"}; }), support::mentions("version 1"));
}

}  // namespace
