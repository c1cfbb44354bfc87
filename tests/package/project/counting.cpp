#include <tickwork/tickwork.h>
namespace tw = tickwork;

class Counting : public tw::Scheduler {
public:
    void startRun() override {}
    void endRun() override {}
    void executionResumed() override {}
    std::string str() const override { return "counts events"; }
    tw::Event* guessNextEvent() override { return getSimulation()->getFES()->peekFirst(); }
    tw::Event* takeNextEvent() override {
        ++taken;
        return getSimulation()->getFES()->removeFirst();
    }
    void putBackEvent(tw::Event* event) override {
        --taken;
        getSimulation()->getFES()->putBackFirst(event);
    }

private:
    long taken = 0;
};
TICKWORK_REGISTER_CLASS(Counting);  // scheduler-class = Counting
