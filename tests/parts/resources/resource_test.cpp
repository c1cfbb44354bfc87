#include "support/process_test.h"

#include <memory>

namespace {

struct Ward : tw::Module {
    explicit Ward(tw::ResourceOptions options) : beds(this, "beds", options) {}
    tw::Resource beds;
};

class Resources : public support::ProcessTest {
protected:
    tw::Resource& make(tw::ResourceOptions options, std::string_view name = "ward") {
        return script.add<Ward>(name, options).beds;
    }
    /// Notes "name+" at the grant, "name-" at the end, "name!" on giving up, and what is left after a pre-emption.
    tw::Process visit(tw::Resource& resource, std::string name, tw::Duration arrival, tw::Duration stay,
                      tw::ResourceRequest request) {
        co_await tw::delay(arrival);
        tw::Claim claim = co_await resource.acquire(request);
        note(name + (claim ? "+" : "!"));
        if (!claim) co_return;
        const tw::Duration left = co_await claim.hold(stay);
        note(name + (left == 0s ? "-" : " lost " + left.str()));
    }
    tw::ProcessRef send(tw::Resource& resource, std::string name, tw::Duration arrival, tw::Duration stay,
                        tw::ResourceRequest request = {}) {
        return script.spawn(visit(resource, std::move(name), arrival, stay, request));
    }
    void sendUser(tw::Resource& resource, const std::string& name, tw::Duration arrival, tw::Duration work,
                  tw::ResourceRequest request) {
        start([=, this, &resource]() -> Story {
            co_await tw::delay(arrival);
            const bool isDone = co_await resource.use(work, request);
            note(name + (isDone ? "-" : "!"));
            co_return 0;
        });
    }
    double scalar(const std::string& name) {
        sim.finish();
        return sim.getResults().getScalar("Script.ward", name);
    }
};

TEST_F(Resources, ACancelledProcessReleasesTheClaimsOfAHalfBuiltAggregate) {
    struct Team {
        tw::Claim nurse;
        tw::Claim doctor;
    };
    tw::Resource& nurses = make({.capacity = 2}, "nurses");
    tw::Resource& doctors = make({.capacity = 0}, "doctors");
    tw::Claim kept;
    const auto gather = [](tw::Resource& first, tw::Resource& second) -> tw::Process {
        const Team team{co_await first.acquire(), co_await second.acquire()};
    };
    const auto keep = [](tw::Resource& resource, tw::Claim& claim) -> tw::Process {
        claim = co_await resource.acquire(), co_await tw::delay(1s);
    };
    const tw::ProcessRef gathering = script.spawn(gather(nurses, doctors));
    const tw::ProcessRef keeping = script.spawn(keep(nurses, kept));
    EXPECT_EQ(nurses.getInUse(), 2);
    gathering.cancel();
    EXPECT_EQ(nurses.getInUse(), 1);
    keeping.cancel();
    EXPECT_EQ(nurses.getInUse(), 1) << "a claim that was moved out of the process stays";
}

TEST_F(Resources, TheLineIsByPriorityThenArrivalAndNobodyOvertakes) {
    tw::Resource& beds = make({.capacity = 2});
    send(beds, "a", 0s, 10s);
    send(beds, "big", 1s, 1s, {.amount = 2});
    send(beds, "small", 2s, 1s);
    send(beds, "urgent", 3s, 1s, {.priority = -1});
    EXPECT_THAT(play(), ElementsAre("a+@0s", "urgent+@3s", "urgent-@4s", "a-@10s", "big+@10s", "big-@11s", "small+@11s",
                                    "small-@12s"));
}

TEST_F(Resources, WhoeverLeavesTheFrontLetsTheNextIn) {
    tw::Resource& beds = make({.capacity = 2});
    send(beds, "a", 0s, 10s);
    send(beds, "big", 1s, 1s, {.amount = 2, .patience = 3s});
    send(beds, "small", 2s, 1s);
    send(beds, "trier", 3s, 1s, {.patience = 0s});
    EXPECT_THAT(play(), ElementsAre("a+@0s", "trier!@3s", "big!@4s", "small+@4s", "small-@5s", "a-@10s"));
}

TEST_F(Resources, TheGrantIsMadeAtTheReleaseAndPatienceThenNoLongerCounts) {
    tw::Resource& beds = make({});
    start([&]() -> Story {
        tw::Claim claim = co_await beds.acquire();
        co_await tw::delay(5s);
        claim.release();
        claim.release();
        claim = co_await beds.acquire({.priority = -9});
        note("again");
        co_return 0;
    });
    send(beds, "b", 1s, 1s, {.patience = 4s});
    EXPECT_THAT(play(), ElementsAre("b+@5s", "b-@6s", "again@6s"));
    EXPECT_EQ(beds.getInUse(), 0);
}

TEST_F(Resources, PreemptionTakesTheLeastUrgentAndLatestAndNoMore) {
    tw::Resource& beds = make({.capacity = 4, .preemptive = true});
    send(beds, "a", 0s, 10s, {.priority = 3});
    send(beds, "b", 1s, 10s, {.priority = 3});
    send(beds, "c", 2s, 10s, {.amount = 2, .priority = 2});
    send(beds, "peer", 3s, 1s, {.priority = 3, .patience = 0s});
    send(beds, "greedy", 3s, 1s, {.amount = 3, .priority = 2, .patience = 0s});
    send(beds, "d", 4s, 20s, {.priority = 1});
    send(beds, "e", 5s, 20s, {.amount = 2, .priority = 1});
    EXPECT_THAT(play(), ElementsAre("a+@0s", "b+@1s", "c+@2s", "peer!@3s", "greedy!@3s", "d+@4s", "b lost 7s@4s",
                                    "e+@5s", "c lost 7s@5s", "a-@10s", "d-@24s", "e-@25s"));
}

TEST_F(Resources, APreemptedUseWaitsInItsOldPlaceForTheRest) {
    tw::Resource& beds = make({.preemptive = true});
    sendUser(beds, "first", 0s, 5s, {.priority = 1, .patience = 1s});
    sendUser(beds, "second", 1s, 5s, {.priority = 1});
    sendUser(beds, "impatient", 1s, 5s, {.priority = 1, .patience = 2s});
    sendUser(beds, "urgent", 2s, 10s, {});
    EXPECT_THAT(play(), ElementsAre("impatient!@3s", "urgent-@12s", "first-@15s", "second-@20s"));
}

TEST_F(Resources, OneWhoIsPreemptedBeforeHearingOfTheGrantStillGetsBoth) {
    tw::Resource& beds = make({.capacity = 0, .preemptive = true});
    send(beds, "low", 0s, 4s, {.priority = 1});
    start([&]() -> Story {
        co_await tw::delay(1s);
        beds.setCapacity(1);
        co_await beds.use(1s);
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("low+@1s", "low lost 4s@1s"));
}

/// L is interrupted and pre-empted in one event, and then needs one second more.
class InterruptedAndPreempted : public Resources {
protected:
    Trace playWith(std::function<Story()> low) {
        const tw::ProcessRef l = start(std::move(low));
        start([=, this]() -> Story {
            co_await tw::delay(3s);
            l.interrupt("H");
            co_await server.use(10s);
            note("H left");
            co_return 0;
        });
        Trace trace = play();
        EXPECT_EQ(server.getInUse(), 0);
        return trace;
    }
    tw::Resource& server = make({.preemptive = true});
};

TEST_F(InterruptedAndPreempted, InAPlainDelayItGetsTwoInterruptsInTheOrderOfTheCalls) {
    const Trace trace = playWith([this]() -> Story {
        tw::Claim claim = co_await server.acquire({.priority = 1});
        for (tw::Duration work = 8s; claim; work = 1s) {
            try {
                co_await tw::delay(work);
            } catch (const tw::Interrupted& interrupt) {
                note(interrupt.cause + (interrupt.isPreemption ? " lost" : " called"));
            }
        }
        co_await server.use(1s, {.priority = 1});
        note("L left");
        co_return 0;
    });
    EXPECT_THAT(trace, ElementsAre("H called@3s", "Script.ward.beds lost@3s", "H left@13s", "L left@14s"));
}

TEST_F(InterruptedAndPreempted, InAHoldItGetsTheInterruptAndFindsItsClaimEmpty) {
    const Trace trace = playWith([this]() -> Story {
        tw::Claim claim = co_await server.acquire({.priority = 1});
        try {
            co_await claim.hold(8s);
        } catch (const tw::Interrupted& interrupt) {
            note(interrupt.remaining.str() + (claim ? " held" : " lost"));
        }
        claim = co_await server.acquire({.priority = 1});
        co_await claim.hold(1s);
        note("L left");
        co_return 0;
    });
    EXPECT_THAT(trace, ElementsAre("5s lost@3s", "H left@13s", "L left@14s"));
}

TEST_F(InterruptedAndPreempted, InAUseTheInterruptHasFreedTheServer) {
    const Trace trace = playWith([this]() -> Story {
        try {
            co_await server.use(8s, {.priority = 1});
        } catch (const tw::Interrupted& interrupt) {
            note(interrupt.remaining.str());
        }
        co_await server.use(1s, {.priority = 1});
        note("L left");
        co_return 0;
    });
    EXPECT_THAT(trace, ElementsAre("5s@3s", "H left@13s", "L left@14s"));
}

TEST_F(Resources, ARequestThatWasGivenUpLeavesNothingBehind) {
    tw::Resource& beds = make({});
    send(beds, "A", 0s, 10s);
    start([&]() -> Story {
        co_await tw::delay(2s);
        co_await visit(beds, "B", 0s, 10s, {.patience = 4s});
        co_await visit(beds, "B", 0s, 10s, {});
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre("A+@0s", "B!@6s", "A-@10s", "B+@10s", "B-@20s"));
    EXPECT_EQ(beds.getInUse(), 0);
    EXPECT_EQ(scalar("beds.queueLength:max"), 1);
    EXPECT_DOUBLE_EQ(scalar("beds.queueLength:timeavg"), 0.4);
    EXPECT_EQ(scalar("beds.waitingTime:count"), 2);
    EXPECT_EQ(scalar("beds.waitingTime:max"), 4);
    EXPECT_EQ(scalar("beds.timeToGiveUp:sum"), 4);
    EXPECT_EQ(scalar("beds.inUse:timeavg"), 1);
}

TEST_F(Resources, WhoeverLeavesTheLineUnservedHasGivenUp) {
    tw::Resource& beds = make({});
    send(beds, "A", 0s, 10s);
    start([&]() -> Story {
        co_await tw::delay(1s);
        co_await tw::anyOf(beds.acquire(), tw::delay(4s));
        co_return 0;
    });
    const tw::ProcessRef cancelled = send(beds, "B", 1s, 1s);
    script.at(3s, [&] { cancelled.cancel(); });
    EXPECT_THAT(play(), ElementsAre("A+@0s", "A-@10s"));
    EXPECT_EQ(scalar("beds.waitingTime:count"), 1);
    EXPECT_EQ(scalar("beds.timeToGiveUp:count"), 2);
    EXPECT_EQ(scalar("beds.timeToGiveUp:sum"), 6);
}

TEST_F(Resources, LoweringTheCapacityEvictsNobodyAndClosedTimeIsNoIdleTime) {
    tw::Resource& beds = make({.capacity = 2});
    send(beds, "a", 0s, 4s, {.amount = 2});
    send(beds, "b", 2s, 4s);
    script.at(1s, [&] { beds.setCapacity(0); });
    script.at(9s, [&] { beds.setCapacity(2); });
    EXPECT_THAT(play(), ElementsAre("a+@0s", "a-@4s", "b+@9s", "b-@13s"));
    EXPECT_DOUBLE_EQ(scalar("beds.utilization:timeavg"), 0.75);
}

TEST(ResourceCapacity, TheIniFileCanSetIt) {
    Stage stage{"**.beds.capacity = 7\n"};
    EXPECT_EQ(stage.script.add<Ward>("ward", tw::ResourceOptions{}).beds.getCapacity(), 7);
    EXPECT_EQ(stage.sim.find<tw::Resource>("Script.ward.beds").getInUse(), 0);

    Stage negative{"**.beds.capacity = -1\n"};
    EXPECT_THAT(errorOf([&] { negative.script.add<Ward>("ward", tw::ResourceOptions{}); }),
                mentions("Script.ward.beds", "-1"));
}

TEST_F(Resources, BadRequestsAreClearErrors) {
    tw::Resource& beds = make({.capacity = 2});
    const auto errorFor = [&](auto wait) {
        auto kept = std::make_shared<decltype(wait)>(std::move(wait));
        return errorOf([&] {
            start([kept]() -> Story {
                (void)co_await *kept;
                co_return 0;
            });
        });
    };
    tw::Claim empty;
    EXPECT_THAT(errorFor(beds.acquire({.amount = -1})), mentions("-1", "negative", "Script.ward.beds"));
    EXPECT_THAT(errorFor(beds.acquire({.amount = 3})), mentions("3", "never fit", "Script.ward.beds"));
    EXPECT_THAT(errorFor(beds.acquire({.patience = -1s})), mentions("patience", "negative"));
    EXPECT_THAT(errorFor(beds.use(-1s)), mentions("work", "negative"));
    EXPECT_THAT(errorFor(empty.hold(1s)), mentions("empty"));
    EXPECT_EQ(beds.getInUse(), 0);
}

TEST_F(Resources, DeletingOneFailsItsWaitersAndLetsItsHoldersFinish) {
    tw::Resource& beds = make({});
    send(beds, "holder", 0s, 5s);
    start([&]() -> Story {
        co_await tw::delay(1s);
        auto later = beds.acquire();
        for (int attempt = 0; attempt < 2; ++attempt) {
            try {
                if (attempt == 0) co_await beds.use(1s);
                (void)co_await later;
            } catch (const tw::Error& error) {
                note(error.what());
            }
        }
        co_return 0;
    });
    script.at(2s, [&] { beds.getOwner()->deleteModule(); });
    EXPECT_THAT(play(), ElementsAre("holder+@0s", mentions("Script.ward.beds was deleted", "@2s"),
                                    mentions("has been deleted"), "holder-@5s"));
}

TEST_F(Resources, WhatADeletedModuleReleasesGoesToThoseWhoStay) {
    tw::Resource& beds = make({});
    Script& going = addScript("going");
    going.spawn(visit(beds, "holder", 0s, 9s, {}));
    going.add<tw::Module>("child").spawn(visit(beds, "also going", 1s, 9s, {}));
    send(beds, "staying", 2s, 1s);
    script.at(3s, [&] { going.deleteModule(); });
    EXPECT_THAT(play(), ElementsAre("holder+@0s", "staying+@3s", "staying-@4s"));
    EXPECT_EQ(scalar("beds.waitingTime:count"), 2);
}

TEST_F(Resources, TheLoserOfAnAnyOfTakesNothing) {
    tw::Resource& left = make({.capacity = 0}, "left");
    tw::Resource& right = make({.capacity = 0}, "right");
    start([&]() -> Story {
        const auto claim = co_await tw::anyOf(left.acquire(), right.acquire(), right.acquire());
        note(fmt::format("{} {} {}", claim.index(), left.getInUse(), right.getInUse()));
        co_return 0;
    });
    script.at(1s, [&] {
        right.setCapacity(2);
        left.setCapacity(1);
    });
    EXPECT_THAT(play(), ElementsAre("1 0 1@1s"));
}

TEST_F(Resources, AClaimFromATaskInAGroupPassesToTheProcess) {
    tw::Resource& beds = make({.preemptive = true});
    const auto fetch = [&]() -> tw::Task<tw::Claim> { co_return co_await beds.acquire({.priority = 1}); };
    start([&]() -> Story {
        const auto claims = co_await tw::allOf(fetch());
        co_await tw::delay(9s);
        co_return 0;
    });
    send(beds, "urgent", 1s, 1s);
    EXPECT_THAT(errorOfRun(), mentions("interrupted", "process story", "t=1s"));
}

}  // namespace
