#pragma once

#include <tickwork/tickwork.h>

#include <cereal/types/memory.hpp>

namespace stored {

struct Tally {
    std::shared_ptr<int> count;
    void serialize(auto& archive) { archive(count); }
};

class Seedling : public tickwork::Module {
public:
    const tickwork::SimTime planted = simTime();
    Tally tally;

private:
    TICKWORK_STATE(tally)
};

/// Has what version 2 adds: a shared object, a module that is added late, and a parameter that build() reads.
class Nursery : public tickwork::Module {
public:
    tickwork::Param<int> rows{this, "rows", {.defaultValue = 1, .isMutable = true}};
    int builtRows = 0;
    Tally tally;

private:
    void build() override { builtRows = rows(); }
    void initialize() override { plant.scheduleAfter(std::chrono::seconds{1}); }
    void plantOne() {
        tally.count = std::make_shared<int>(7);
        add<Seedling>("seedling").tally = tally;
    }

    tickwork::Timer plant{this, "plant", &Nursery::plantOne};
    TICKWORK_STATE(tally)
};

}  // namespace stored
