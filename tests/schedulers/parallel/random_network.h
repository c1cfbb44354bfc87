#pragma once

#include <tickwork/tickwork.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

// A network that is hard to run in parallel: all its times are whole milliseconds and its priorities few, so nearly
// every event ties with others; and each module's next move depends on the order of all that it has seen.
// It has plain connections and links that fail, handlers and processes, and modules that come and go.
namespace tangle {

namespace tw = tickwork;
using std::chrono::milliseconds;

struct Token {
    std::uint64_t history = 0;
    int hopsLeft = 0;
    std::string trail;

    std::int64_t bitLength() const { return static_cast<std::int64_t>(history >> 62); }
    TICKWORK_FIELDS(history, hopsLeft, trail)
};

/// A bit takes a millisecond.
inline constexpr double datarate = 1000;

/// Comes and goes during the run, whether its process holds its host's desk by then or still waits for it.
class Visitor : public tw::Module {
public:
    explicit Visitor(tw::Resource* desk) : desk_(*desk) {}

    tw::Output<Token> out{this, "out"};

private:
    void initialize() override {
        stays_.record(stay_());
        leave_.scheduleAfter(milliseconds{stay_()});
        spawn(call());
    }
    tw::Process call() {
        co_await desk_.use(milliseconds{1});
        out.send({rng()(), 1, "caller"});
    }
    void finish() override { out.send({rng()(), 1, "visitor"}); }

    tw::Resource& desk_;
    tw::Param<int> stay_{this, "stay", {.defaultValue = tw::Expr{"intuniform(0, 3)"}}};
    tw::Statistic stays_{this, "stays"};
    tw::Timer leave_{this, [this] { deleteModule(); }};
};

/// Has left its results and gone before the run starts.
class Mayfly : public tw::Module {
    void initialize() override {
        ages_.record(1);
        deleteModule();
    }

    tw::Statistic ages_{this, "ages", {.vector = true, .histogram = true}};
};

using Addresses = std::vector<tw::Input<Token>*>;

class Actor : public tw::Module {
public:
    explicit Actor(const Addresses* all) : all_(*all) {}

    tw::Input<Token> in{this, "in", &Actor::receive};
    tw::OutputVector<Token> out{this, "out"};
    std::vector<tw::Link*> links;  ///< Those that start at `out`.

private:
    int numInitStages() const override { return 2; }
    void initialize(int stage) override {
        if (stage == 0) recordScalar("links", out.size());
        if (stage == 0) pulse_.schedulePeriodic(delay(3), milliseconds{1} + delay(3), priority());
        // Enough to fill a small buffer before the network is split.
        for (int sample = stage == 0 && choose(4) == 0 ? 100 : 0; sample > 0; --sample) trails_.record(sample);
        if (stage == 0) clerk_ = spawn(clerk());
        if (stage == 1) act({0, 3, ""});
    }
    void finish() override { recordScalar("history", history_ % 1'000'000); }

    int choose(int count) {
        history_ = history_ * 6364136223846793005 + rng()();
        return static_cast<int>((history_ >> 33) % static_cast<unsigned>(count));
    }
    milliseconds delay(int choices) { return milliseconds{choose(choices)}; }
    tw::Priority priority() { return tw::Priority{choose(4) == 0 ? choose(3) - 1 : 0}; }

    void receive(Token token) {
        history_ = history_ * 31 + token.history;
        trails_.record(token.trail.size());
        mood_.set(choose(10));
        if (token.hopsLeft-- > 0) act(std::move(token));
    }
    void act(Token token) {
        if (++moves_ == lastMove_()) endSimulation();
        token.history = history_;
        token.trail += getFullName();
        for (int moves = choose(3); moves > 0; --moves) {
            const int move = choose(17);
            const tw::Priority urgency = priority();
            if (move < 5 && !out.empty()) {
                tw::Output<Token>& port = out[choose(out.size())];
                port.sendAfter(delay(2), token, urgency);
            } else if (move < 7) {
                scheduleAfter(delay(2), in, token, urgency);
            } else if (move == 7 && reachesAll_()) {
                tw::Input<Token>& other = *all_[choose(static_cast<int>(all_.size()))];
                scheduleAfter(milliseconds{2} + delay(2), other, token, urgency);
            } else if (move < 10) {
                timeout_.scheduleAfter(delay(6), urgency);
            } else if (move == 10) {
                timeout_.cancel();
            } else if (move < 14) {
                spawn(errand(token));
            } else if (move == 14) {
                clerk_.interrupt();
            } else if (move == 15 && !links.empty()) {
                disturb(*links[choose(static_cast<int>(links.size()))]);
            } else if (simTime() > getSimulation()->getStartTime() + milliseconds{10}) {
                tw::Output<Token>& port = appendToVector<Visitor>("visitor", &desk_).out;
                choose(2) == 0 ? connect(port, in) : void(connect(port, in, tw::Channel{.datarate = datarate}));
            }
        }
    }
    void disturb(tw::Link& link) {
        history_ += static_cast<std::uint64_t>(link.getBacklogBits());
        if (choose(2) == 0) {
            const tw::SimTime start = simTime() + delay(3);
            return link.planOutage(start, start + milliseconds{1} + delay(3));
        }
        link.setUp(false);
        link.setUp(choose(4) != 0);
    }

    tw::Process errand(Token token) {
        const int rank = choose(3);
        const milliseconds patience = delay(4);
        tw::Claim claim = co_await desk_.acquire({.priority = rank, .patience = patience});
        if (!claim) co_return;
        const tw::Duration rest = co_await claim.hold(delay(4));
        if (rest > tw::Duration{}) preemptions_.add();
        claim.release();
        if (token.hopsLeft-- > 0) co_await tray_.putFrom(token, {.patience = patience});
    }
    tw::Process clerk() {
        for (;;) {
            try {
                Token token = co_await tray_.get();
                co_await tw::delay(delay(5));
                act(std::move(token));
            } catch (const tw::Interrupted&) {
                interrupts_.add();
            }
        }
    }

    const Addresses& all_;
    tw::Param<bool> reachesAll_{this, "reachesAll", {.defaultValue = false}};
    tw::Param<int> lastMove_{this, "lastMove", {.defaultValue = 0}};
    int moves_ = 0;
    tw::Timer pulse_{this, [this] { act({0, 4, ""}); }};
    tw::Timer timeout_{this, [this] { act({0, 0, "timeout"}); }};
    tw::Statistic trails_{this, "trails", {.vector = true, .histogram = true}};
    tw::Level mood_{this, "mood"};
    tw::Resource desk_{this, "desk", {.preemptive = true}};
    tw::Store<Token> tray_{this, "tray", {.capacity = 1}};
    tw::ProcessRef clerk_;
    tw::Counter preemptions_{this, "preemptions", {.pooled = true}};
    tw::Counter interrupts_{this, "interrupts", {.pooled = true}};
    std::uint64_t history_ = 0;
};

/// Hides an actor behind the port of a compound module.
class Shell : public tw::Module {
public:
    explicit Shell(const Addresses* all) : actor(add<Actor>("actor", all)) { add<Mayfly>("mayfly"); }

    tw::Input<Token> in{this, "in"};
    Actor& actor;

private:
    void build() override {
        if (rng().bernoulli(0.75)) return connect(in, actor.in);
        connect(in, actor.in, tw::Channel{.datarate = datarate, .delay = milliseconds{rng().intuniform(0, 1)}});
    }
};

class Tangle : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        const auto pick = [this](int least, int most) { return static_cast<int>(rng().intuniform(least, most)); };
        // A network of more than 16,384 ports finds the partition of an input in another way.
        unused_.resize(isLarge_() ? 17'000 : 0);
        const auto shells = addVector<Shell>("shell", pick(2, 30), &addresses_);
        for (Shell& shell : shells) addresses_.push_back(pick(0, 1) == 0 ? &shell.in : &shell.actor.in);
        const int shortest = pick(1, 3);
        for (Shell& shell : shells) {
            for (int ports = pick(0, 3); ports > 0; --ports) {
                tw::Output<Token>& out = shell.actor.out.append();
                for (int targets = pick(0, 5) == 0 ? 2 : 1; targets > 0; --targets) {
                    tw::Input<Token>& target = shells[pick(0, shells.size() - 1)].in;
                    const milliseconds delay{pick(0, 9) == 0 ? 0 : shortest + pick(0, 1)};
                    if (pick(0, 2) == 0) {
                        connect(out, target, delay);
                        continue;
                    }
                    const tw::Channel channel{
                        .datarate = datarate, .delay = delay, .queue = pick(0, 3), .per = pick(0, 1) / 8.0};
                    shell.actor.links.push_back(&connect(out, target, channel));
                }
            }
        }
    }

    Addresses addresses_;
    tw::Param<bool> isLarge_{this, "isLarge", {.defaultValue = false}};
    tw::OutputVector<void> unused_{this, "unused"};
};

}  // namespace tangle
