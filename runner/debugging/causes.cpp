// Every scheduling call has a number, which is part of its event's order key; moving a timer is such a call too. So an
// event's cause is the last event that began before that call was made, and the kernel need keep no record of causes.

#include "causes.h"

#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>

#include <algorithm>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "child.h"
#include "event_text.h"
#include "rerun.h"

namespace tickwork::detail {
namespace {

const Option whyDepthOption{{.name = "debug-why-depth",
                             .type = OptionType::Integer,
                             .defaultValue = "20",
                             .doc = "How many causes --why prints at most, up to 1,000,000."}};
const Option whyWindowOption{
    {.name = "debug-why-window",
     .type = OptionType::Integer,
     .defaultValue = "8000000",
     .doc = "How many events --why remembers, at 16 bytes each. A chain that goes further back takes further runs."}};

std::size_t readWhyLimit(const Config& config, const Option& option, std::int64_t most) {
    const std::int64_t limit = *config.getInteger(option);
    if (limit < 1 || limit > most) config.find(option)->fail(fmt::format("this is from 1 to {}", most));
    return static_cast<std::size_t>(limit);
}

bool isPeriodicTick(const Event& event) { return KernelEvent::of(event).has(KernelEvent::Periodic); }

/// Tells which scheduling call each event goes back to. A timer that is periodic, or that its own handler sets again,
/// goes back to the call that started the series.
class Origins {
public:
    struct Origin {
        std::uint64_t call = 0;
        std::uint64_t repeats = 0;  ///< How many earlier events the series has had.
    };

    /// To be called for every event, as it starts.
    Origin find(const Event& event, const Partition& partition) {
        const std::uint64_t calls = partition.countCalls();
        if (running_ != nullptr) std::exchange(running_, nullptr)->endCall = calls;
        const std::uint64_t call = partition.getCallOf(event.getOrderKey());
        if (event.getMember() == nullptr || event.getMember()->getKind() != MemberKind::Timer) return {call};

        Series& series = series_[event.getMember()];
        // The first thing that a periodic tick does is to schedule the next.
        const bool isRepeat =
            call >= series.firstCall && (isPeriodicTick(event) ? call == series.firstCall : call < series.endCall);
        series = {isRepeat ? Origin{series.origin.call, series.origin.repeats + 1} : Origin{call}, calls, calls};
        running_ = &series;
        return series.origin;
    }

private:
    struct Series {
        Origin origin;
        // The calls that the timer's last event made.
        std::uint64_t firstCall = UINT64_MAX;
        std::uint64_t endCall = 0;
    };

    std::unordered_map<const Member*, Series> series_;
    Series* running_ = nullptr;
};

/// An event and its causes, latest first, as far as they are known. It lies in shared memory, as child processes fill
/// it.
class CauseChain {
public:
    struct Step {
        std::uint64_t event;
        std::uint64_t origin;
    };

    explicit CauseChain(std::size_t longest) : longest_(longest), steps_(os::makeShared<Step>(longest)) {}

    std::span<const Step> getSteps() const { return {steps_.get(), extent_[0].length}; }
    void add(Step step) { steps_.get()[extent_[0].length++] = step; }
    /// True if its last event was scheduled before the first event ran.
    bool isWhole() const { return extent_[0].isWhole; }
    void markWhole() { extent_[0].isWhole = true; }
    bool isDone() const { return isWhole() || extent_[0].length == longest_; }

private:
    struct Extent {
        std::size_t length = 0;
        bool isWhole = false;
    };

    std::size_t longest_;
    std::shared_ptr<Step[]> steps_;
    std::shared_ptr<Extent[]> extent_ = os::makeShared<Extent>();
};

/// Runs the model up to the earliest known event of the chain, and adds the causes that are among the events it
/// still remembers.
class CauseSearch final : public Rerun {
public:
    CauseSearch(CauseChain& chain, std::uint64_t event, std::size_t window)
        : chain_(chain), wanted_(event), window_(window) {}

private:
    struct Past {
        std::uint64_t callsBefore;
        std::uint64_t origin;
    };

    void see(Event& event, const Partition& partition) override {
        const std::uint64_t calls = partition.countCalls();
        const bool isFirstRun = chain_.getSteps().empty();
        if (recent_.empty()) callsAtStart_ = calls;
        if (!isFirstRun && calls > chain_.getSteps().back().origin) walkBack();

        if (recent_.size() == window_) recent_.pop_front();
        recent_.push_back({calls, origins_.find(event, partition).call});
        newest_ = partition.getEventNumber();
        if (!isFirstRun || newest_ != wanted_) return;
        chain_.add({wanted_, recent_.back().origin});
        walkBack();
    }

    [[noreturn]] void walkBack() {
        for (;;) {
            const std::uint64_t call = chain_.getSteps().back().origin;
            if (call < callsAtStart_) chain_.markWhole();
            const auto later = std::ranges::upper_bound(recent_, call, {}, &Past::callsBefore);
            if (chain_.isDone() || later == recent_.begin()) conclude();
            chain_.add({newest_ - (recent_.end() - later), std::prev(later)->origin});
        }
    }

    CauseChain& chain_;
    std::uint64_t wanted_;
    std::size_t window_;
    Origins origins_;
    std::deque<Past> recent_;
    std::uint64_t newest_ = 0;
    std::uint64_t callsAtStart_ = 0;
};

/// Runs once more, to put the events of a chain into words.
class CausePrinter final : public Rerun {
public:
    explicit CausePrinter(const CauseChain& chain) : chain_(chain), ahead_(chain.getSteps()) {
        for (const CauseChain::Step& step : ahead_) senders_[step.origin];
    }

private:
    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override {
        const auto wanted = senders_.find(partition.getCallOf(delivery.getOrderKey()));
        if (wanted != senders_.end()) wanted->second = sender.getFullPath();
    }

    void see(Event& event, const Partition& partition) override {
        const auto [origin, repeats] = origins_.find(event, partition);
        if (partition.getEventNumber() != ahead_.back().event) return;
        if (origin != ahead_.back().origin) {
            throw Error("the run is not the same each time; --diff with nothing after it finds where it varies");
        }
        const std::string& sender = senders_.at(origin);
        std::string link = isPeriodicTick(event) ? "a periodic timer, started in"
                           : repeats > 0    ? fmt::format("repeat {} of a timer that sets itself, started in", repeats)
                           : sender.empty() ? "scheduled in"
                                            : fmt::format("sent by {} in", sender);
        // A message with no sender came from outside. The event that happened to run before it is not its cause.
        if (event.getPort() != nullptr && sender.empty()) {
            paragraphs_.clear();
            link = "came from outside the model, through a handle or from a checkpoint";
        } else if (paragraphs_.empty()) {
            link += chain_.isWhole() ? " the initialisation" : " an earlier event; debug-why-depth goes further";
        }
        paragraphs_.push_back(fmt::format("{}\n    {}\n", describeStartingEvent(event, partition), link));

        ahead_ = ahead_.first(ahead_.size() - 1);
        if (!ahead_.empty()) return;
        for (; !paragraphs_.empty(); paragraphs_.pop_back()) say(paragraphs_.back());
        conclude();
    }

    const CauseChain& chain_;
    std::span<const CauseChain::Step> ahead_;
    Origins origins_;
    std::unordered_map<std::uint64_t, std::string> senders_;  ///< By call.
    std::vector<std::string> paragraphs_;
};

}  // namespace

void printCauses(const Config& config, std::uint64_t event) {
    CauseChain chain{readWhyLimit(config, whyDepthOption, 1'000'000) + 1};
    CauseSearch search{chain, event, readWhyLimit(config, whyWindowOption, INT64_MAX)};
    const std::string goal = fmt::format("event #{}", event);
    while (!chain.isDone()) search.rerunUpTo(config, goal);
    CausePrinter{chain}.rerunUpTo(config, goal);
}

}  // namespace tickwork::detail
