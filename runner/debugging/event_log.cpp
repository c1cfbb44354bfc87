#include <tickwork/config/blame.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/runner/event_log.h>

#include <atomic>
#include <mutex>

#include "event_filter.h"
#include "event_text.h"
#include "field_filter.h"

namespace tickwork {
namespace {

const Option logMessagesOption{
    {.name = "cmdenv-log-messages",
     .type = OptionType::Custom,
     .doc = "A condition on fields that limits the log to some messages, as in source == 65 && sequence == 1."}};

/// The log whose condition the running event's message meets. Each partition has a thread of its own.
thread_local const EventObserver* logOfRunningEvent = nullptr;

}  // namespace

class EventLog::Observer final : public EventObserver {
public:
    Observer(Simulation& simulation, std::function<void(std::string_view)> write)
        : simulation_(simulation),
          filter_(detail::EventFilter::ofLog(simulation.getConfig())),
          conditionEntry_(simulation.getConfig().find(logMessagesOption)),
          write_(std::move(write)) {
        if (conditionEntry_ != nullptr && !conditionEntry_->isDefault()) {
            detail::blame(*conditionEntry_, [this] { condition_.emplace(conditionEntry_->value); });
        }
        simulation_.addObserver(this);
    }
    ~Observer() override { simulation_.removeObserver(this); }

    bool covers(const Module& module) const {
        return (!condition_ || logOfRunningEvent == this) && filter_.covers(module, module.getPartition());
    }
    std::optional<std::string> findIdleCondition() const {
        if (!condition_ || hasFoundFields_ || simulation_.hasFailed()) return std::nullopt;
        return fmt::format("{}: no message within the log's limits has had these fields", conditionEntry_->describe());
    }

private:
    void eventStarting(Event& event, const Partition& partition) override {
        if (!filter_.coversNow(partition) || !meetsCondition(event)) return;
        if (condition_) logOfRunningEvent = this;
        if (!write_ || !covers(*event.getModule())) return;
        print(fmt::format("** Event {}\n", detail::describeStartingEvent(event, partition)));
    }
    void eventEnded(const Partition& /*partition*/) override { logOfRunningEvent = nullptr; }

    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override {
        if (!write_ || !filter_.covers(sender, partition) || !meetsCondition(delivery)) return;
        print(fmt::format("   {} {}\n", sender.getFullPath(), detail::describeSending(delivery)));
    }

    bool meetsCondition(Event& event) {
        if (!condition_) return true;
        const std::optional<bool> answer = condition_->test(event.getMessage());
        if (answer) hasFoundFields_ = true;
        return answer.value_or(false);
    }
    void print(std::string_view line) {
        const std::lock_guard lock{mutex_};
        write_(line);
    }

    Simulation& simulation_;
    detail::EventFilter filter_;
    const Entry* conditionEntry_;
    std::optional<detail::FieldFilter> condition_;
    std::atomic<bool> hasFoundFields_ = false;
    std::function<void(std::string_view)> write_;
    std::mutex mutex_;
};

EventLog::EventLog(Simulation& simulation, std::function<void(std::string_view)> write)
    : observer_(std::make_unique<Observer>(simulation, std::move(write))) {}

EventLog::~EventLog() = default;

bool EventLog::covers(const Module& module) const { return observer_->covers(module); }

std::optional<std::string> EventLog::findIdleCondition() const { return observer_->findIdleCondition(); }

}  // namespace tickwork
