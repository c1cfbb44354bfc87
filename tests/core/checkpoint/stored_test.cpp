#include "checkpoint_test.h"
#include "stored/checkpoint-1/mill.h"

namespace {

TEST(StoredCheckpoint, OfVersion1GoesOnAsTheUnbrokenRun) {
    const auto config = tw::Config::fromFile(STORED_FOLDER "/mill.ini");
    tw::Simulation unbroken{config};
    unbroken.build<stored::Mill>();
    tw::Simulation restored{config};
    restored.build<stored::Mill>();
    restored.restore(STORED_FOLDER "/mill.state");
    EXPECT_EQ(restored.getTime(), tw::SimTime{5s});
    support::expectSame(support::Answer::of(restored), support::Answer::of(unbroken));
}

}  // namespace
