#include "support/process_test.h"

#include <stdexcept>

namespace {

class Waits : public support::ProcessTest {
protected:
    tw::Task<std::string> answer(tw::Duration after, std::string words) {
        const support::Farewell farewell{script, words + " gone"};
        co_await tw::delay(after);
        if (words == "error") throw std::runtime_error("no answer");
        co_return words;
    }

    tw::Condition stocked{&script, "stocked"};
};

TEST_F(Waits, AnyOfGivesTheWinnerAndWithdrawsTheRest) {
    start([this]() -> Story {
        const auto first = co_await tw::anyOf(answer(9s, "slow"), answer(2s, "quick"), tw::delay(5s));
        note(std::get<1>(first));
        const auto second = co_await tw::anyOf(stocked.until([] { return false; }), tw::until(tw::SimTime{3s}));
        note(std::to_string(second.index()));
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("quick gone@2s", "slow gone@2s", "quick@2s", "1@3s"));
    EXPECT_EQ(sim.getTime(), tw::SimTime{3s});
}

TEST_F(Waits, AnyOfBeginsNothingAfterAWaitThatIsMet) {
    start([this]() -> Story {
        const auto result = co_await tw::anyOf(tw::delay(1s), stocked.until([] { return true; }), answer(1s, "never"));
        note(std::to_string(result.index()));
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("1@0s"));
    EXPECT_EQ(sim.getEventNumber(), 0);
}

TEST_F(Waits, AllOfGivesEveryResultAndGroupsNest) {
    start([this]() -> Story {
        const auto results = co_await tw::allOf(answer(3s, "a"), tw::anyOf(tw::delay(7s), answer(4s, "b")));
        note(std::get<0>(results) + std::get<1>(std::get<1>(results)));
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("a gone@3s", "b gone@4s", "ab@4s"));
}

TEST_F(Waits, GroupsTakeVectors) {
    start([this]() -> Story {
        std::vector<tw::Task<std::string>> tasks;
        tasks.push_back(answer(2s, "a"));
        tasks.push_back(answer(1s, "b"));
        const std::vector<std::string> all = co_await tw::allOf(std::move(tasks));
        const std::vector<tw::Delay> delays{tw::delay(3s), tw::delay(1s)};
        const auto first = co_await tw::anyOf(delays);
        const std::vector<tw::ProcessRef> nobody;
        co_await tw::allOf(nobody);
        note(all[0] + all[1] + std::to_string(first.first));
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("b gone@1s", "a gone@2s", "ab1@3s"));
}

TEST_F(Waits, AnErrorInAPartEndsTheGroupAndIsThrownByIt) {
    start([this]() -> Story {
        try {
            co_await tw::allOf(answer(9s, "slow"), answer(1s, "error"));
        } catch (const std::runtime_error& error) {
            note(error.what());
        }
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("error gone@1s", "slow gone@1s", "no answer@1s"));
}

TEST_F(Waits, AnInterruptWithdrawsAWholeGroup) {
    const tw::ProcessRef waiter = start([this]() -> Story {
        try {
            co_await tw::anyOf(answer(9s, "slow"), tw::delay(4s));
        } catch (const tw::Interrupted& interrupt) {
            note(interrupt.remaining.str());
        }
        co_return 0;
    });
    script.at(1s, [&] { waiter.interrupt(); });
    EXPECT_THAT(play(), ElementsAre("slow gone@1s", "3s@1s"));
    EXPECT_EQ(sim.getTime(), tw::SimTime{1s});
}

TEST_F(Waits, APartMayCancelTheProcessThatWaitsForIt) {
    tw::ProcessRef waiter;
    const auto mutiny = [&]() -> Story {
        co_await tw::delay(1s);
        waiter.cancel();
        co_return 1;
    };
    waiter = start([&]() -> Story {
        co_await tw::anyOf(mutiny(), answer(5s, "other"));
        note("not reached");
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("other gone@1s"));
    EXPECT_THAT(tw::listProcesses(script), IsEmpty());
}

}  // namespace
