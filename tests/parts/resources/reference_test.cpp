// Random visitors and mishaps, on a Resource and on a plain restatement of its rules.

#include "support/kernel_test.h"

#include <algorithm>
#include <map>
#include <random>

namespace {

enum class Manner { Holds, Sleeps, Uses };

struct Visitor {
    int id = 0;
    int group = 0;  ///< The module that it belongs to.
    Manner manner = Manner::Holds;
    tw::ResourceRequest request;
    tw::Duration work;
};

/// How each visit ended, by id.
using Endings = std::map<int, std::string>;

std::string describeEnding(std::string_view how, tw::SimTime time, tw::Duration left) {
    return fmt::format("{} at {} with {} left", how, time, left);
}

class Reference {
public:
    Reference(std::int64_t capacity, bool isPreemptive) : capacity_(capacity), isPreemptive_(isPreemptive) {}

    void advanceTo(tw::SimTime time) {
        while (!present_.empty()) {
            const auto next = std::ranges::min_element(present_, {}, &Entry::due);
            if (next->due > time) break;
            now_ = next->due;
            remove(next->id, next->isHolding ? "done" : "gave up");
        }
        now_ = time;
    }
    void arrive(const Visitor& visitor) {
        const tw::Duration patience = visitor.request.patience;
        present_.push_back({visitor, patience == tw::Duration::never() ? tw::SimTime::never() : now_ + patience});
        serve();
    }
    /// An empty `how` is a cancellation.
    void remove(int id, std::string_view how) {
        const auto entry = std::ranges::find(present_, id, &Entry::id);
        if (entry == present_.end()) return;
        const tw::Duration unbegun = entry->manner == Manner::Uses && how == "interrupted" ? entry->work : 0s;
        if (!how.empty()) endings[id] = describeEnding(how, now_, entry->isHolding ? entry->due - now_ : unbegun);
        present_.erase(entry);
        serve();
    }
    void removeGroup(int group) {
        goingGroup_ = group;
        for (const Entry& entry : std::vector{present_}) {
            if (entry.group == group) remove(entry.id, "");
        }
        goingGroup_ = -1;
    }
    void setCapacity(std::int64_t capacity) {
        capacity_ = capacity;
        serve();
    }

    std::int64_t getInUse() const {
        std::int64_t sum = 0;
        for (const Entry& entry : present_) sum += entry.isHolding ? entry.request.amount : 0;
        return sum;
    }
    std::size_t getQueueLength() const { return std::ranges::count(present_, false, &Entry::isHolding); }

    Endings endings;

private:
    struct Entry : Visitor {
        tw::SimTime due;
        bool isHolding = false;
    };

    std::vector<Entry*> listByRank(bool holders) {
        std::vector<Entry*> list;
        for (Entry& entry : present_) {
            if (entry.isHolding == holders && (holders || entry.group != goingGroup_)) list.push_back(&entry);
        }
        std::ranges::stable_sort(list, {}, [](const Entry* entry) { return entry->request.priority; });
        return list;
    }
    void serve() {
        for (auto line = listByRank(false); !line.empty(); line = listByRank(false)) {
            Entry& first = *line.front();
            std::int64_t spare = capacity_ - getInUse() - first.request.amount;
            std::vector<Entry*> victims;
            for (auto holders = listByRank(true); isPreemptive_ && spare < 0 && !holders.empty(); holders.pop_back()) {
                if (holders.back()->request.priority <= first.request.priority) break;
                victims.insert(victims.begin(), holders.back());
                spare += holders.back()->request.amount;
            }
            if (spare < 0) return;

            first.isHolding = true;
            first.due = now_ + first.work;
            for (Entry* victim : victims) {
                if (victim->request.amount <= spare) {
                    spare -= victim->request.amount;
                } else {
                    evict(*victim);
                }
            }
            std::erase_if(present_, [this](const Entry& entry) { return endings.contains(entry.id); });
        }
    }
    void evict(Entry& victim) {
        victim.work = victim.due - now_;
        victim.due = tw::SimTime::never();
        victim.isHolding = false;
        if (victim.manner == Manner::Uses) return;
        endings[victim.id] = describeEnding("pre-empted", now_, victim.work);
        if (victim.group == goingGroup_) unheard.push_back(victim.id);
    }

    std::int64_t capacity_;
    bool isPreemptive_;
    int goingGroup_ = -1;
    tw::SimTime now_;
    std::vector<Entry> present_;  ///< In the order of arrival.

public:
    std::vector<int> unheard;  ///< Pre-empted while their module was going.
};

tw::Process payVisit(tw::Resource& resource, Visitor visitor, Endings& endings) {
    std::string_view how = "gave up";
    tw::Duration left;
    try {
        if (visitor.manner == Manner::Uses) {
            if (co_await resource.use(visitor.work, visitor.request)) how = "done";
        } else if (tw::Claim claim = co_await resource.acquire(visitor.request)) {
            if (visitor.manner == Manner::Holds) left = co_await claim.hold(visitor.work);
            if (visitor.manner == Manner::Sleeps) co_await tw::delay(visitor.work);
            how = claim ? "done" : "pre-empted";
        }
    } catch (const tw::Interrupted& interrupt) {
        how = interrupt.isPreemption ? "pre-empted" : "interrupted";
        left = interrupt.remaining;
    }
    endings[visitor.id] = describeEnding(how, resource.getOwner()->simTime(), left);
}

void compareWithReference(unsigned seed, std::map<std::string, int>& kindsOfEnding) {
    std::mt19937_64 random{seed};
    const auto below = [&random](int bound) { return static_cast<int>(random() % bound); };
    // To the picosecond, so that no two things fall on one instant by chance.
    const auto upTo = [&random](tw::Duration most) { return tw::Duration::fromTicks(1 + random() % most.ticks()); };
    const int capacity = 1 + below(6);
    const int priorities = 1 + below(5);
    const bool isPreemptive = below(3) != 0;

    Endings endings;
    Stage stage;
    tw::Resource resource{&stage.script, "resource", {.capacity = capacity, .preemptive = isPreemptive}};
    Reference reference{capacity, isPreemptive};
    std::vector<tw::Module*> groups(3);
    std::vector<tw::ProcessRef> processes;
    const auto expectSameAt = [&](tw::SimTime time) {
        stage.sim.runUntil(time);
        reference.advanceTo(time);
        ASSERT_EQ(resource.getInUse(), reference.getInUse()) << "at " << time;
        ASSERT_EQ(resource.getQueueLength(), reference.getQueueLength()) << "at " << time;
    };

    for (int step = 0; step < 250 && !testing::Test::HasFailure(); ++step) {
        const int count = static_cast<int>(processes.size());
        const int group = below(3);
        if (groups[group] == nullptr) groups[group] = &stage.script.appendToVector<tw::Module>("group");
        const int action = count == 0 ? 99 : below(100);
        const int recent = std::max(0, count - 1 - below(8));
        if (action < 8) {
            processes[recent].interrupt();
            reference.remove(recent, "interrupted");
        } else if (action < 14) {
            processes[recent].cancel();
            reference.remove(recent, "");
        } else if (action < 17) {
            std::exchange(groups[group], nullptr)->deleteModule();
            reference.removeGroup(group);
        } else if (action < 25) {
            const int changed = below(capacity + 2);
            resource.setCapacity(changed);
            reference.setCapacity(changed);
        } else {
            const std::array<tw::Duration, 4> patiences{0s, upTo(3s), upTo(9s), tw::Duration::never()};
            const Visitor visitor{count,
                                  group,
                                  static_cast<Manner>(below(3)),
                                  {1 + below(capacity), below(priorities), patiences.at(below(4))},
                                  upTo(4s)};
            processes.push_back(groups[group]->spawn(payVisit(resource, visitor, endings)));
            reference.arrive(visitor);
        }
        expectSameAt(stage.sim.getTime());
        expectSameAt(stage.sim.getTime() + upTo(1s));
    }
    resource.setCapacity(capacity);
    reference.setCapacity(capacity);
    expectSameAt(tw::SimTime{1h});
    EXPECT_EQ(resource.getInUse(), 0);
    for (const int id : reference.unheard) reference.endings.erase(id);
    EXPECT_EQ(endings, reference.endings);
    for (const auto& [id, ending] : endings) ++kindsOfEnding[ending.substr(0, ending.find(" at "))];
}

TEST(ResourceReference, AgreesUnderAMixOfEverything) {
    std::map<std::string, int> kindsOfEnding;
    for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        compareWithReference(seed, kindsOfEnding);
    }
    for (const char* how : {"done", "gave up", "interrupted", "pre-empted"}) EXPECT_GT(kindsOfEnding[how], 100) << how;
}

}  // namespace
