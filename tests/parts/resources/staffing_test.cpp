// Capacities that change, numbered units, joint requests, new priorities, and the activities that they leave.

#include "support/process_test.h"

#include <tickwork/extension/activity_recorder.h>

namespace {

class Staffing : public support::ProcessTest {
protected:
    explicit Staffing(const std::string& lines = {}) : ProcessTest(lines) {}

    tw::ProcessRef sendUser(tw::Resource& resource, const std::string& name, tw::Duration arrival, tw::Duration work,
                            tw::ResourceRequest request = {}) {
        return start(
            [=, this, &resource]() -> Story {
                co_await tw::delay(arrival);
                note(name + (co_await resource.use(work, request) ? "-" : "!"));
                co_return 0;
            },
            name);
    }
    tw::ProcessRef sendJoint(const std::string& name, tw::Duration arrival, tw::Duration stay,
                             tw::ResourceRequest request = {}) {
        return start([=, this]() -> Story {
            co_await tw::delay(arrival);
            const auto [doctor, room] =
                co_await tw::acquireAll(doctors.acquire(request), rooms.acquire({.priority = request.priority}));
            EXPECT_EQ(static_cast<bool>(doctor), static_cast<bool>(room));
            note(name + (doctor ? "+" : "!"));
            co_await tw::delay(stay);
            co_return 0;
        });
    }
    double scalar(const std::string& name) {
        sim.finish();
        return sim.getResults().getScalar("Script", name);
    }

    tw::Resource doctors{&script, "doctors", {.numbersUnits = true, .timeUnit = "min"}};
    tw::Resource rooms{&script, "rooms", {.preemptive = true}};
};

TEST_F(Staffing, UtilizationIsTheHoursWorkedOverTheHoursPaid) {
    doctors.setCapacity(9);
    sendUser(doctors, "day", 0s, 12h, {.amount = 9});
    script.at(12h, [&] { doctors.setCapacity(1); });
    sim.runUntil(24h);
    EXPECT_DOUBLE_EQ(scalar("doctors.utilization:timeavg"), 108.0 / 120);
    EXPECT_EQ(scalar("doctors.capacity:timeavg"), 5);
}

TEST_F(Staffing, AClaimTellsItsUnits) {
    doctors.setCapacity(4);
    start([&]() -> Story {
        tw::Claim first = co_await doctors.acquire();
        const tw::Claim second = co_await doctors.acquire();
        first.release();
        const tw::Claim pair = co_await doctors.acquire({.amount = 2});
        EXPECT_EQ(second.getUnit(), 1);
        EXPECT_THAT(pair.getUnits(), ElementsAre(0, 2));
        const tw::Claim room = co_await rooms.acquire();
        note(errorOf([&] { room.getUnit(); }));
        co_return 0;
    });
    EXPECT_THAT(play(), ElementsAre(mentions("numbersUnits")));
}

TEST_F(Staffing, ANewPriorityMovesTheRequestAndKeepsItsWaitingTime) {
    sendUser(doctors, "a", 0s, 10min);
    sendUser(doctors, "b", 1min, 10min, {.priority = 1});
    const tw::ProcessRef worse = sendUser(doctors, "c", 2min, 10min, {.priority = 2});
    sendUser(doctors, "d", 3min, 10min, {.priority = 0});
    script.at(5min, [&] { worse.setPriority(0); });
    EXPECT_THAT(play(), ElementsAre("a-@600s", "c-@1200s", "d-@1800s", "b-@2400s"));
    EXPECT_EQ(scalar("doctors.waitingTime:sum"), 8 + 17 + 29);
}

TEST_F(Staffing, ANewPriorityPreemptsAndReachesIntoGroups) {
    sendUser(rooms, "a", 0s, 10s, {.priority = 1});
    const tw::ProcessRef worse = start([&]() -> Story {
        co_await tw::anyOf(rooms.use(2s, {.priority = 2}), tw::delay(1h));
        note("b-");
        co_return 0;
    });
    script.at(5s, [&] { worse.setPriority(0); });
    EXPECT_THAT(play(), ElementsAre("b-@7s", "a-@12s"));
}

TEST_F(Staffing, AJointRequestHoldsNothingWhileItWaits) {
    sendUser(rooms, "cleaning", 0s, 10s);
    sendJoint("operation", 1s, 5s);
    sendJoint("impatient", 2s, 0s, {.patience = 2s});
    sendJoint("trying", 2s, 0s, {.patience = 0s});
    sendUser(doctors, "round", 3s, 4s);
    sendUser(doctors, "late", 11s, 1s);
    EXPECT_THAT(play(), ElementsAre("trying!@2s", "impatient!@4s", "round-@7s", "cleaning-@10s", "operation+@10s",
                                    "late-@16s"));
    EXPECT_EQ(scalar("rooms.timeToGiveUp:count"), 2);
}

TEST_F(Staffing, JointRequestsThatAreAlikeKeepTheirOwnPlaces) {
    sendUser(doctors, "round", 0s, 10s);
    sendJoint("impatient", 1s, 1s, {.patience = 7s});
    sendJoint("a", 2s, 1s);
    sendUser(doctors, "between", 3s, 1s);
    const tw::ProcessRef cancelled = sendJoint("cancelled", 4s, 1s);
    sendJoint("b", 5s, 1s);
    sendJoint("c", 6s, 1s);
    script.at(7s, [&] {
        EXPECT_EQ(doctors.getQueueLength(), 6U);
        EXPECT_EQ(doctors.listWaiting().at(3), cancelled);
        cancelled.cancel();
    });
    EXPECT_THAT(play(), ElementsAre("impatient!@8s", "round-@10s", "a+@10s", "between-@12s", "b+@12s", "c+@13s"));
    EXPECT_EQ(scalar("rooms.queueLength:max"), 5);
}

TEST_F(Staffing, ABacklogOfJointRequestsIsServedByPriorityWithoutBeingSearched) {
    // To look at every waiting request after each release would take 200 million steps in each line.
    constexpr int count = 20'000;
    std::vector<int> served;
    for (int i = 0; i < count; ++i) {
        start([&, priority = i * 7919 % count]() -> Story {
            const auto claims =
                co_await tw::acquireAll(doctors.acquire({.priority = priority}), rooms.acquire({.priority = priority}));
            served.push_back(priority);
            co_await tw::delay(1s);
            co_return 0;
        });
    }
    play();
    EXPECT_EQ(served.size(), count);
    EXPECT_TRUE(std::ranges::is_sorted(served));
}

TEST_F(Staffing, AJointRequestThatIsBlockedInOneLineDoesNotHoldUpItsLikeInAnother) {
    tw::Resource beds{&script, "beds", {.capacity = 2}};
    const auto admit = [&](const std::string& name, int forDoctor, int forBed) {
        start([&, name, forDoctor, forBed]() -> Story {
            co_await tw::delay(2s);
            const auto claims =
                co_await tw::acquireAll(doctors.acquire({.priority = forDoctor}), beds.acquire({.priority = forBed}));
            note(name + "+");
            co_return 0;
        });
    };
    sendUser(doctors, "round", 0s, 5s);
    sendUser(beds, "single", 0s, 10s);
    sendUser(beds, "twins", 1s, 1s, {.amount = 2, .priority = 5});
    admit("behindTwins", 1, 9);
    admit("beforeTwins", 2, 3);
    EXPECT_THAT(play(), ElementsAre("round-@5s", "beforeTwins+@5s", "single-@10s", "twins-@11s", "behindTwins+@11s"));
}

TEST_F(Staffing, NobodyPassesAJointRequestWhoseResourcesAreFreedInOneInstant) {
    sendJoint("first", 0s, 5s);
    sendJoint("second", 1s, 5s);
    sendUser(doctors, "round", 2s, 1s);
    sendUser(rooms, "cleaning", 2s, 2s);
    EXPECT_THAT(play(), ElementsAre("first+@0s", "second+@5s", "round-@11s", "cleaning-@12s"));
}

TEST_F(Staffing, AJointRequestPreemptsOnlyOnceAllElseIsFree) {
    sendUser(rooms, "cleaning", 0s, 10s, {.priority = 1});
    sendUser(doctors, "round", 0s, 4s);
    sendJoint("operation", 1s, 5s);
    const tw::ProcessRef cancelled = sendJoint("cancelled", 2s, 1s);
    script.at(3s, [&] { cancelled.cancel(); });
    EXPECT_THAT(play(), ElementsAre("round-@4s", "operation+@4s", "cleaning-@15s"));
    EXPECT_EQ(doctors.getQueueLength() + rooms.getQueueLength(), 0U);
}

TEST_F(Staffing, AJointRequestIsNotServedBetweenTwoChangesOfOneInstant) {
    rooms.setCapacity(0);
    sendJoint("operation", 0s, 1s);
    script.at(5s, [&] { rooms.setCapacity(1); });
    script.at(5s, [&] { doctors.setCapacity(0); });
    script.at(9s, [&] { doctors.setCapacity(1); });
    EXPECT_THAT(play(), ElementsAre("operation+@9s"));
}

class ConfiguredStaffing : public Staffing {
protected:
    ConfiguredStaffing() : Staffing("*.doctors.capacity = inf\n*.doctors.waiting-time-unit = h") {}
};

TEST_F(ConfiguredStaffing, ACapacityMayBeInfiniteAndMayBeSetDuringTheRun) {
    EXPECT_EQ(doctors.getCapacity(), tw::unlimited);
    sendUser(doctors, "crowd", 0s, 1s, {.amount = 1000});
    sendUser(doctors, "late", 1h, 1s);
    sim.runUntil(1min);
    sim.setParam("Script.doctors.capacity", "0");
    EXPECT_THAT(errorOf([&] { sim.setParam("Script.doctors.capacity", "-1"); }), mentions("cannot be -1"));
    sim.runUntil(tw::SimTime{4h});
    sim.setParam("Script.doctors.capacity", "1");
    EXPECT_THAT(play(), ElementsAre("crowd-@1s", "late-@14401s"));
    EXPECT_EQ(scalar("doctors.waitingTime:max"), 3);
}

struct ActivityList : tw::ActivityRecorder {
    void record(const tw::Activity& activity) override {
        constexpr std::array outcomes{"completed", "preempted", "interrupted", "reneged", "unfinished"};
        const auto show = [](std::optional<tw::SimTime> time) { return time ? time->str() : "-"; };
        rows.push_back(fmt::format("{}#{} {} {} {} {} {}", activity.processName, activity.processNumber,
                                   activity.unit.value_or(-1), activity.requested, show(activity.started),
                                   show(activity.ended), outcomes.at(static_cast<std::size_t>(activity.outcome))));
    }
    std::vector<std::string> rows;
};

TEST_F(Staffing, EachRequestLeavesAnActivity) {
    ActivityList log;
    sim.addLifecycleListener(&log);
    tw::Resource beds{&script, "beds", {.capacity = 2, .preemptive = true}};
    sendUser(beds, "a", 0s, 10s, {.priority = 1});
    sendUser(beds, "b", 1s, 4s, {.priority = 1});
    sendUser(beds, "urgent", 2s, 1s);
    sendUser(beds, "gone", 2s, 1s, {.priority = 2, .patience = 2s});
    const tw::ProcessRef pair = sendUser(beds, "pair", 11s, 9s, {.amount = 2});
    script.at(12s, [&] { pair.cancel(); });
    const auto stay = [&]() -> Story { co_return co_await beds.use(1h); };
    start([&]() -> Story {
        co_await tw::delay(13s);
        co_await tw::allOf(stay(), stay(), stay());
        co_return 0;
    });
    sim.runUntil(20s);
    sim.finish();
    EXPECT_THAT(log.rows,
                ElementsAre("b#2 1 1s 1s 2s preempted", "urgent#3 1 2s 2s 3s completed", "gone#4 -1 2s - 4s reneged",
                            "b#2 1 2s 3s 6s completed", "a#1 0 0s 0s 10s completed", "pair#5 0 11s 11s 12s interrupted",
                            "pair#5 1 11s 11s 12s interrupted", "story#6 0 13s 13s - unfinished",
                            "story#6 1 13s 13s - unfinished", "story#6 -1 13s - - unfinished"));
}

}  // namespace
