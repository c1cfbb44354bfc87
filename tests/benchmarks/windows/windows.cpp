// The least work that makes a parallel run meet and send, so that what remains is the cost of doing so.

#include <tickwork/tickwork.h>

#include <chrono>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;

class Passer : public tw::Module {
public:
    tw::Input<int> in{this, "in", [this](int token) { out.send(token); }};
    tw::Output<int> out{this, "out"};

private:
    void initialize() override {
        // No two tokens share an instant.
        for (int token = 0; token < tokens_(); ++token) scheduleAfter(1ns * (2 * token + getIndex()), in, token);
    }

    tw::Param<int> tokens_{this, "tokens"};
};

class Pair : public tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        const auto passers = addVector<Passer>("passer", 2);
        for (const int i : {0, 1}) connect(passers[i].out, passers[crosses_() ? 1 - i : i].in, 1ms);
    }

    tw::Param<bool> crosses_{this, "crosses"};
};
TICKWORK_REGISTER_CLASS(Pair);

}  // namespace
