// A model that does next to nothing, so that what is timed is the way to it from Python.

#include <tickwork/tickwork.h>

namespace tw = tickwork;

struct Reading {
    int channel = 0;
    double value = 0;
    TICKWORK_FIELDS(channel, value)
};

class Tally : public tw::Module {
public:
    tw::Input<Reading> in{this, "in", &Tally::take};
    tw::Output<Reading> out{this, "out", {.optional = true}};
    tw::Query<void, int> count{this, "count", [this] { return count_; }};

private:
    void take(Reading reading) {
        ++count_;
        out.send(reading);
    }

    int count_ = 0;
};
TICKWORK_REGISTER_CLASS(Tally);
