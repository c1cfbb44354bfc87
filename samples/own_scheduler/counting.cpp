#include <tickwork/tickwork.h>

namespace tw = tickwork;

/// Runs events as fast as the default scheduler does, and counts the instants at which any happen.
class Counting : public tw::Scheduler {
public:
    tw::Event* guessNextEvent() override { return getSimulation()->getFES()->peekFirst(); }
    tw::Event* takeNextEvent() override {
        tw::Event* event = getSimulation()->getFES()->removeFirst();
        if (event != nullptr && event->getArrivalTime() != latest_) {
            latest_ = event->getArrivalTime();
            ++instants_;
        }
        return event;
    }
    void putBackEvent(tw::Event* event) override { getSimulation()->getFES()->putBackFirst(event); }

    std::string str() const override { return "counts instants"; }
    std::string getSummary() const override { return fmt::format("Events fell on {} instants", instants_); }

private:
    tw::SimTime latest_ = tw::SimTime::never();
    long instants_ = 0;
};
TICKWORK_REGISTER_CLASS(Counting);
