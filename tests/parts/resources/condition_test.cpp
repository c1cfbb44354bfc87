#include "support/process_test.h"

#include <memory>

namespace {

class Conditions : public support::ProcessTest {
protected:
    void startTaker(const std::string& name, tw::Duration patience = tw::Duration::never()) {
        start([=, this]() -> Story {
            const bool isThere = co_await stocked.until([this] { return tokens > 0; }, {.patience = patience});
            if (isThere) --tokens;
            note(name + (isThere ? " took" : " gave up"));
            co_return 0;
        });
    }
    void supplyAt(tw::Duration time) {
        script.at(time, [this] {
            ++tokens;
            stocked.notify();
            stocked.notify();
        });
    }

    int tokens = 0;
    tw::Condition stocked{&script, "stocked"};
};

TEST_F(Conditions, AConditionThatHoldsDoesNotSuspend) {
    tokens = 1;
    startTaker("a");
    startTaker("b", 0s);
    EXPECT_THAT(play(), ElementsAre("a took@0s", "b gave up@0s"));
    EXPECT_EQ(sim.getEventNumber(), 0);
}

TEST_F(Conditions, WaitersLookAgainInOrderAndKeepTheirPlaceAndPatience) {
    startTaker("a");
    startTaker("b");
    startTaker("c", 5s);
    supplyAt(1s);
    supplyAt(2s);
    EXPECT_THAT(play(), ElementsAre("a took@1s", "b took@2s", "c gave up@5s"));
}

TEST_F(Conditions, ADeletedConditionFailsItsWaits) {
    auto doomed = std::make_unique<tw::Condition>(&script, "doomed");
    start([&]() -> Story { co_return co_await doomed->until([] { return false; }); });
    script.at(1s, [&] { doomed.reset(); });
    EXPECT_THAT(errorOfRun(), mentions("Script.doomed was deleted", "process story"));
}

}  // namespace
