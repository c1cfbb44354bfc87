#include <tickwork/embedding/simulation.h>
#include <tickwork/runner/event_log.h>

#include <mutex>

#include "results/event_text.h"

namespace tickwork {

class EventLog::Observer final : public EventObserver {
public:
    Observer(Simulation& simulation, std::function<void(std::string_view)> write)
        : simulation_(simulation), write_(std::move(write)) {
        simulation_.addObserver(this);
    }
    ~Observer() override { simulation_.removeObserver(this); }

    void eventStarting(Event& event, const Partition& partition) override {
        const Module* module = event.getModule();
        if (module == nullptr) return;
        const std::string type = detail::nameOfMessageType(event);
        const bool isParallel = simulation_.getPartitionCount() > 1;
        print(fmt::format("** Event #{}{}  t={}  {} ({})  {}{}\n", partition.getEventNumber(),
                          isParallel ? fmt::format(" of partition {}", partition.getIndex()) : "", partition.getTime(),
                          module->getFullPath(), module->getClassName(), event.getName(),
                          type.empty() ? "" : ": " + type));
    }

    void messageSent(const Module& sender, Event& delivery, const Partition& /*partition*/) override {
        const std::string type = detail::nameOfMessageType(delivery);
        print(fmt::format("   {} sends {}to {}.{}, due at {}\n", sender.getFullPath(), type.empty() ? "" : type + ' ',
                          delivery.getModule()->getFullPath(), delivery.getName(), delivery.getArrivalTime()));
    }

private:
    void print(std::string_view line) {
        const std::lock_guard lock{mutex_};
        write_(line);
    }

    Simulation& simulation_;
    std::function<void(std::string_view)> write_;
    std::mutex mutex_;
};

EventLog::EventLog(Simulation& simulation, std::function<void(std::string_view)> write)
    : observer_(std::make_unique<Observer>(simulation, std::move(write))) {}

EventLog::~EventLog() = default;

}  // namespace tickwork
