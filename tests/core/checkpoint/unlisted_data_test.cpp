// Data that TICKWORK_STATE does not list, and objects that several pointers share.
#include "checkpoint_test.h"

#include <cereal/types/memory.hpp>

namespace {

using UnlistedData = support::CheckpointTest;

/// Has a member of each kind around `data`, and all of them change during the run.
template <class Data>
struct Desk : tw::Module {
    void build() override { connect(out, in, 1s); }
    void initialize() override { next.schedulePeriodic(1s, 1s); }
    void serve() {
        ++listed;
        out.send(1);
        wait.record(gap());
        served.add();
        EXPECT_TRUE(shelf.tryPut(1));
        if (!forgets()) return;
        if constexpr (std::is_arithmetic_v<Data>) {
            data = 1;
        } else {
            data.insert(data.end(), 'x');
        }
    }

    tw::Param<bool> forgets{this, "forgets", {.defaultValue = false}};
    tw::VolatileParam<tw::Duration> gap{this, "gap", {.defaultValue = tw::Expr{"exponential(1s)"}}};
    tw::Input<int> in{this, "in", [](int) {}};
    tw::Output<int> out{this, "out"};
    tw::Timer next{this, "next", &Desk::serve};
    tw::Statistic wait{this, "wait"};
    tw::Store<int> shelf{this, "shelf"};
    Data data{};
    tw::Counter served{this, "served"};
    int listed = 0;
    TICKWORK_STATE(listed)
};

template <class Data>
class ForgottenMember : public support::CheckpointTest {};
using KindsOfData = testing::Types<bool, double, std::string, std::vector<char>, std::set<char>>;
TYPED_TEST_SUITE(ForgottenMember, KindsOfData);

TYPED_TEST(ForgottenMember, IsRefusedOnceItHasChanged) {
    EXPECT_NO_THROW(this->template saveAt<Desk<TypeParam>>(3s));
    EXPECT_THAT(errorOf([this] { this->template saveAt<Desk<TypeParam>>(3s, "**.forgets = true"); }),
                mentions("the class Desk<", "changed since build()", "TICKWORK_STATE"));
}

struct BackDesk : Desk<int> {
    int own = 0;
    TICKWORK_STATE(own)
};

struct Office : tw::Module {
    void initialize() override { hire.scheduleAfter(1s); }
    tw::Timer hire{this, "hire", [this] { add<BackDesk>("late"); }};
    TICKWORK_STATE()
};

TEST_F(UnlistedData, IsFoundInTheBaseOfAModuleThatWasAddedAndRestored) {
    const std::string forgets = "**.forgets = true";
    saveAt<Office>(1500ms, forgets);
    tw::Simulation sim{ini(forgets)};
    sim.build<Office>();
    sim.restore(file);
    sim.save(file);
    sim.runUntil(1s);
    EXPECT_THAT(errorOf([&] { sim.save(file); }), mentions("Office.late", "the class BackDesk"));
}

struct Scribe : tw::Module {
    void initialize() override { scratch = "anything"; }

private:
    std::string scratch;
    TICKWORK_STATE()
    TICKWORK_TRANSIENT(scratch)
};

struct JuniorScribe : Scribe {
    TICKWORK_STATE()
};

TEST_F(UnlistedData, MayBeLeftOutOnPurpose) { EXPECT_NO_THROW(saveAt<JuniorScribe>(1s)); }

struct Remaker : tw::Module {
    void initialize() override {
        reinitialize();
        tick.scheduleAfter(2s);
    }
    void reinitialize() override { self = this; }
    Remaker* self = nullptr;
    int ticks = 0;
    tw::Timer tick{this, "tick", [this] { ++ticks; }};
    TICKWORK_STATE()
};

TEST_F(UnlistedData, GetsOneWarningIfReinitializeMightMakeItAgain) {
    tw::Simulation sim;
    std::vector<std::string> warnings;
    sim.setLogSink([&](const tw::Module&, tw::LogLevel, std::string_view text) { warnings.emplace_back(text); });
    sim.build<Remaker>();
    for (const std::size_t expected : {0, 1, 1}) {
        sim.runUntil(1s);
        sim.save(file);
        EXPECT_EQ(warnings.size(), expected);
    }
    EXPECT_THAT(warnings.at(0), mentions("Remaker", "since initialize()"));
}

struct Newborn : tw::Module {
    const tw::SimTime born = simTime();
    TICKWORK_STATE()
};

struct Ward : tw::Module {
    void initialize() override { birth.scheduleAfter(1s); }
    tw::Timer birth{this, "birth", [this] { add<Newborn>("child"); }};
    TICKWORK_STATE()
};

TEST_F(UnlistedData, OfAModuleThatIsMadeAgainComesFromTheTimeOfItsAdding) {
    saveAt<Ward>(5s);
    tw::Simulation sim;
    sim.build<Ward>();
    sim.restore(file);
    EXPECT_EQ(sim.find<Newborn>("Ward.child").born, tw::SimTime{1s});
    EXPECT_EQ(sim.getTime(), tw::SimTime{5s});
}

struct Job {
    int done = 0;
    void serialize(auto& archive) { archive(done); }
};

struct JobRef {
    std::shared_ptr<Job> job;
    std::weak_ptr<Job> watched;
    void serialize(auto& archive) { archive(job, watched); }
};

struct Helper : tw::Module {
    JobRef current;
    tw::Input<JobRef> in{this, "in", [](const JobRef& sent) { sent.job->done += 100; }};
    TICKWORK_STATE(current)
};

struct Workshop : tw::Module {
    void build() override { add<Helper>("helper"); }
    void initialize() override {
        current.watched = current.job = std::make_shared<Job>();
        byId[1] = byId[2] = helper().current = current;
        other.job = std::make_shared<Job>();
        if (hides()) hidden = current.job;
        scheduleAfter(2s, helper().in, current);
    }
    Helper& helper() const { return dynamic_cast<Helper&>(*findChild("helper")); }

    tw::Param<bool> hides{this, "hides", {.defaultValue = false}};
    JobRef current;
    JobRef other;
    std::unordered_map<int, JobRef> byId;
    std::shared_ptr<Job> hidden;
    TICKWORK_STATE(current, other, byId)
    TICKWORK_TRANSIENT(hidden)
};

using SharedObject = support::CheckpointTest;

TEST_F(SharedObject, StaysOneAcrossMembersModulesAndMessages) {
    saveAt<Workshop>(1s);
    tw::Simulation sim;
    auto& shop = sim.build<Workshop>();
    sim.restore(file);
    sim.run();
    EXPECT_EQ(shop.current.job->done, 100);
    EXPECT_EQ(shop.other.job->done, 0);
    for (const JobRef* each : {&shop.current, &shop.byId[1], &shop.byId[2], &shop.helper().current}) {
        EXPECT_EQ(each->job, shop.current.job);
        EXPECT_EQ(each->watched.lock(), shop.current.job);
    }
}

TEST_F(SharedObject, IsRefusedIfAnOwnerIsNotSaved) {
    EXPECT_THAT(errorOf([this] { saveAt<Workshop>(1s, "*.hides = true"); }), mentions("Job>", "not saved"));
}

}  // namespace
