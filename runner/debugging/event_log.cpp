#include <tickwork/embedding/simulation.h>
#include <tickwork/runner/event_log.h>

#include <mutex>

#include "event_filter.h"
#include "event_text.h"

namespace tickwork {

class EventLog::Observer final : public EventObserver {
public:
    Observer(Simulation& simulation, std::function<void(std::string_view)> write)
        : simulation_(simulation),
          filter_(detail::EventFilter::ofLog(simulation.getConfig())),
          write_(std::move(write)) {
        simulation_.addObserver(this);
    }
    ~Observer() override { simulation_.removeObserver(this); }

    void eventStarting(Event& event, const Partition& partition) override {
        if (!filter_.covers(*event.getModule(), partition)) return;
        print(fmt::format("** Event {}\n", detail::describeStartingEvent(event, partition)));
    }

    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override {
        if (!filter_.covers(sender, partition)) return;
        const std::string message = detail::describeMessageOf(delivery);
        print(fmt::format("   {} sends {}to {}.{}, due at {}\n", sender.getFullPath(),
                          message.empty() ? "" : message + ' ', delivery.getModule()->getFullPath(), delivery.getName(),
                          delivery.getArrivalTime()));
    }

private:
    void print(std::string_view line) {
        const std::lock_guard lock{mutex_};
        write_(line);
    }

    Simulation& simulation_;
    detail::EventFilter filter_;
    std::function<void(std::string_view)> write_;
    std::mutex mutex_;
};

EventLog::EventLog(Simulation& simulation, std::function<void(std::string_view)> write)
    : observer_(std::make_unique<Observer>(simulation, std::move(write))) {}

EventLog::~EventLog() = default;

}  // namespace tickwork
