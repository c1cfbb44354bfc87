#include "checkpoint_test.h"
#include "stored/checkpoint-1-resources/ward.h"
#include "stored/checkpoint-1/mill.h"
#include "stored/checkpoint-2/nursery.h"

namespace {

TEST(StoredCheckpoint, OfVersion1GoesOnAsTheUnbrokenRun) {
    const auto config = tw::Config::fromFile(STORED_FOLDER "/checkpoint-1/mill.ini");
    tw::Simulation unbroken{config};
    unbroken.build<stored::Mill>();
    tw::Simulation restored{config};
    restored.build<stored::Mill>();
    restored.restore(STORED_FOLDER "/checkpoint-1/mill.state");
    EXPECT_EQ(restored.getTime(), tw::SimTime{5s});
    support::expectSame(support::Answer::of(restored), support::Answer::of(unbroken));
}

TEST(StoredCheckpoint, OfVersion1WithAResourceGivesTheFiguresOfItsRelease) {
    const std::string file = STORED_FOLDER "/checkpoint-1-resources/ward.state";
    tw::Simulation first;
    first.build<stored::Ward>();
    first.restore(file);
    first.runUntil(tw::SimTime{25s});
    tw::Simulation second;
    second.build<stored::Ward>();
    second.restore(first.save());
    for (tw::Simulation* sim : {&first, &second}) {
        sim->runUntil(tw::SimTime{55s});
        sim->finish();
        const tw::Results& results = sim->getResults();
        // Two stays of 4 s take half of the beds, and four stays take a quarter.
        EXPECT_DOUBLE_EQ(results.getScalar("Ward", "beds.utilization:timeavg"), (8 * 0.5 + 16 * 0.25) / 55);
        EXPECT_DOUBLE_EQ(results.getScalar("Ward", "linen.level:timeavg"), 234.0 / 55);
        EXPECT_EQ(results.getScalar("Ward", "beds.waitingTime:count"), 6);
        EXPECT_TRUE(std::isnan(results.getScalar("Ward", "beds.capacity:timeavg")));
    }
}

TEST(Snapshot, IsRestoredAnyNumberOfTimesAndIsCheckedLikeAFile) {
    const auto config = tw::Config::fromFile(STORED_FOLDER "/checkpoint-1/mill.ini");
    tw::Simulation unbroken{config};
    unbroken.build<stored::Mill>();
    unbroken.runUntil(5s);
    tw::Snapshot snapshot = unbroken.save();
    const auto expected = support::Answer::of(unbroken);
    const auto restore = [&] {
        tw::Simulation restored{config};
        restored.build<stored::Mill>();
        restored.restore(snapshot);
        EXPECT_EQ(restored.getTime(), tw::SimTime{5s});
        return support::Answer::of(restored);
    };
    support::expectSame(restore(), expected);
    support::expectSame(restore(), expected);
    ++snapshot.bytes.back();
    EXPECT_THAT(errorOf(restore), mentions("cannot restore the snapshot", "damaged"));
}

TEST(StoredCheckpoint, OfVersion2HasItsSharedObjectItsLateModuleAndItsBuild) {
    tw::Simulation sim{ini("*.rows = 5\nrestore-from = \"" STORED_FOLDER "/checkpoint-2/nursery.state\"")};
    const auto& nursery = sim.build<stored::Nursery>();
    sim.initialize();
    const auto& seedling = sim.find<stored::Seedling>("Nursery.seedling");
    EXPECT_EQ(sim.getTime(), tw::SimTime{3s});
    EXPECT_EQ(std::pair(nursery.builtRows, nursery.rows()), std::pair(1, 5));
    EXPECT_EQ(seedling.planted, tw::SimTime{1s});
    EXPECT_EQ(seedling.tally.count, nursery.tally.count);
    EXPECT_EQ(*nursery.tally.count, 7);
}

}  // namespace
