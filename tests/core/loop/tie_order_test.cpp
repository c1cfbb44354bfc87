#include "support/kernel_test.h"

#include <random>
#include <set>

namespace {

/// The two orders, stated plainly: it lists every pending call, and expects each event to be the first of that list.
struct Referee {
    /// Time, priority, made during that very instant, sender, number of the call.
    using Place = std::tuple<tw::SimTime, int, bool, int, int>;

    Place note(tw::SimTime now, tw::SimTime due, int priority, int sender) {
        const bool isOfInstant = isBySender && isRunning && due == now;
        return *pending.emplace(due, priority, isOfInstant, isBySender && !isOfInstant ? sender : 0, calls++).first;
    }
    void check(const Place& place) {
        isRunning = true;
        if (place != *pending.begin()) throw tw::Error(fmt::format("call {} came out of turn", std::get<4>(place)));
        pending.erase(pending.begin());
    }
    int choose(int count) { return static_cast<int>(random() % count); }

    bool isBySender;
    std::mt19937 random;
    bool isRunning = false;
    int calls = 0;
    std::set<Place> pending = {};
    std::vector<tw::Input<Place>*> inputs = {};
};

/// Calls from its constructor on, and so do the children that it adds during the run.
class Caller : public tw::Module {
public:
    Caller(Referee& referee, int rank) : referee_(referee), rank_(rank) {
        referee.inputs.push_back(&in_);
        act();
    }

private:
    void initialize() override { act(); }
    void receive(const Referee::Place& place) {
        referee_.check(place);
        if (referee_.calls > 3000) return;
        act();
        if (referee_.choose(50) == 0) appendToVector<Caller>("late", referee_, rank_);
    }
    void act() {
        const tw::SimTime due = simTime() + referee_.choose(3) * tw::Duration{1s};
        const int priority = referee_.choose(5) == 0 ? referee_.choose(3) - 1 : 0;
        tw::Input<Referee::Place>& target = *referee_.inputs[referee_.choose(static_cast<int>(referee_.inputs.size()))];
        scheduleAt(due, target, referee_.note(simTime(), due, priority, rank_), tw::Priority{priority});
        if (referee_.choose(2) == 0) return;
        if (timer_.isScheduled()) referee_.pending.erase(timersPlace_);
        timersPlace_ = referee_.note(simTime(), due, 0, rank_);
        timer_.scheduleAt(due);
    }

    Referee& referee_;
    int rank_;
    Referee::Place timersPlace_;
    tw::Input<Referee::Place> in_{this, "in", &Caller::receive};
    tw::Timer timer_{this, [this] { referee_.check(timersPlace_); }};
};

TEST(TieOrder, AgreesWithAPlainStatementOfEachRule) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        Referee referee{seed % 4 != 0, std::mt19937{seed}};
        tw::Simulation sim{ini(referee.isBySender ? "tie-order = sender" : "tie-order = scheduled")};
        // The order of construction is not that of initialisation: the last child goes to the first parent.
        const auto parents = sim.build<tw::Module>().addVector<tw::Module>("parent", 6);
        for (int rank = 5; rank >= 0; --rank) parents[rank].add<Caller>("caller", referee, rank);
        EXPECT_EQ(sim.run(), tw::StopReason::Idle);
        EXPECT_THAT(referee.pending, IsEmpty());
        EXPECT_GT(referee.calls, 3000);
    }
}

TEST(TieOrder, IsBySenderOnlyForANetworkThatIsParallelSafe) {
    EXPECT_EQ(Stage{}.sim.getTieOrder(), tw::TieOrder::Sender);
    EXPECT_EQ(Stage{"tie-order = scheduled"}.sim.getTieOrder(), tw::TieOrder::Scheduled);
    tw::Simulation sim;
    sim.build<tw::Module>();
    EXPECT_EQ(sim.getTieOrder(), tw::TieOrder::Scheduled);
    EXPECT_THAT(errorOf([] { Stage{"tie-order = random"}; }), mentions("random", "scheduled, sender"));
}

TEST(TieOrder, PutsOutsideInputAfterAllModules) {
    Stage stage;
    Script& child = stage.addScript("child");
    stage.sim.getHandle().scheduleEvent(1s, stage.script.in, "outside");
    child.noteAt(1s, "child");
    stage.script.noteAt(1s, "network");
    EXPECT_THAT(stage.play(), ElementsAre("network@1s", "child@1s", "outside@1s"));
}

TEST(TieOrder, RefusesToLetItsKeysWrapRound) {
    Stage stage;
    stage.sim.initialize();
    // No test could make that many calls.
    tw::detail::partitionOf(stage.script).getTies().skipTo((std::uint64_t{1} << 62) - 3);
    stage.script.noteAt(1s, "last");
    EXPECT_THAT(errorOf([&] { stage.script.noteAt(1s, "over"); }),
                mentions("scheduling calls", "tie-order = scheduled"));
}

}  // namespace
