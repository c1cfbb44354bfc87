// The models that mpi_test.py runs under mpirun.

#include <tickwork/schedulers/process_group.h>

#include <csignal>

#include "../../parts/networks/mesh.h"
#include "../../support/pooled_network.h"
#include "random_network.h"

TICKWORK_REGISTER_CLASS(tangle::Tangle);
TICKWORK_REGISTER_CLASS(support::Inns);
TICKWORK_REGISTER_CLASS(mesh::Mesh);

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Opaque {
    int* address = nullptr;
};

/// Counts for ever, and at 1 s does what its parameter says.
class Troublemaker : public tw::Module {
public:
    tw::Input<Opaque> in{this, "in", [](Opaque /*message*/) {}};
    tw::Output<Opaque> out{this, "out"};

private:
    static bool isRankOne() { return tw::ProcessGroup::get().getRank() == 1; }
    void failAt(std::string_view stage) {
        if (trouble_() == stage && isRankOne()) throw tw::Error(fmt::format("trouble in {}", stage));
    }

    void build() override {
        failAt("build");
        if (trouble_() == "differ" && isRankOne()) add<tw::Module>("extra");
    }
    void initialize() override {
        failAt("initialize");
        fmt::print("{} begins on rank {}\n", getName(), tw::ProcessGroup::get().getRank());
        clock_.schedulePeriodic(1ms, 1ms);
    }
    void finish() override { failAt("finish"); }
    void tick() {
        ticks_.record(1);
        if (simTime() != tw::SimTime{1s}) return;
        if (trouble_() == "throw") throw std::runtime_error("trouble in the handler");
        if (trouble_() == "send") out.send({});
        if (trouble_() == "die") std::raise(SIGKILL);
        if (trouble_() == "interrupt") std::raise(SIGINT);
    }

    tw::Param<std::string> trouble_{this, "trouble", {.defaultValue = ""}};
    tw::Timer clock_{this, &Troublemaker::tick};
    tw::Statistic ticks_{this, "ticks"};
};

class Trouble : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        auto& calm = add<Troublemaker>("calm");
        connect(add<Troublemaker>("wild").out, calm.in, 10ms);
    }
};
TICKWORK_REGISTER_CLASS(Trouble);

class Summing : public Trouble {
    void finish() override { recordScalar("children", 2); }
};
TICKWORK_REGISTER_CLASS(Summing);

class Meddling : public Trouble {
    void initialize() override {
        auto& wild = dynamic_cast<Troublemaker&>(*findChild("wild"));
        wild.scheduleAfter(1s, wild.in, {});
    }
};
TICKWORK_REGISTER_CLASS(Meddling);

/// Schedules at once to an input with a link behind it.
class Hasty : public tw::Module {
    struct Box : tw::Module {
        tw::Input<int> in{this, "in"};
        tw::Input<int> sink{this, "sink", [](int /*message*/) {}};
    };

    bool isParallelSafe() const override { return true; }
    void build() override { connect(box_.in, box_.sink, tw::Channel{}); }
    void initialize() override { scheduleAfter(0s, box_.in, 1); }

    Box& box_ = add<Box>("box");
};
TICKWORK_REGISTER_CLASS(Hasty);

/// Both can be copied as bytes, but hold an address that means nothing on another rank.
struct Cached {
    std::int64_t number = 0;
    const int* cache = nullptr;
    TICKWORK_FIELDS(number)
};
struct Translated {
    const int* address = nullptr;
    void serialize(auto& archive) {
        std::int64_t number = 0;
        archive(number);
    }
};

class Pointing : public tw::Module {
    struct End : tw::Module {
        void initialize() override {
            static const int local = 0;
            cachedOut.send({7, &local});
            translatedOut.send({&local});
        }
        tw::Input<Cached> cachedIn{this, "cachedIn",
                                   [](Cached got) { fmt::print("cached {} {}\n", got.number, got.cache == nullptr); }};
        tw::Input<Translated> translatedIn{
            this, "translatedIn", [](Translated got) { fmt::print("translated {}\n", got.address == nullptr); }};
        tw::Output<Cached> cachedOut{this, "cachedOut", {.optional = true}};
        tw::Output<Translated> translatedOut{this, "translatedOut", {.optional = true}};
    };

    bool isParallelSafe() const override { return true; }
    void build() override {
        const auto ends = addVector<End>("end", 2);
        connect(ends[0].cachedOut, ends[1].cachedIn, 10ms);
        connect(ends[0].translatedOut, ends[1].translatedIn, 10ms);
    }
};
TICKWORK_REGISTER_CLASS(Pointing);

}  // namespace
