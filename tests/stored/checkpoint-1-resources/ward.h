#pragma once

#include <tickwork/tickwork.h>

namespace stored {

/// In each period of 10 s, one bed is taken for the first 4 s. There are two beds up to t = 20 s, and then four.
class Ward : public tickwork::Module {
    void initialize() override { admission.schedulePeriodic(tickwork::Duration{}, std::chrono::seconds{10}); }
    void admit() {
        if (++patients == 3) beds.setCapacity(4);
        spawn(stay());
    }
    tickwork::Process stay() {
        co_await beds.use(std::chrono::seconds{4});
        co_await notes.put(patients);
        co_await linen.put(1.5);
    }

    tickwork::Timer admission{this, "admission", &Ward::admit};
    tickwork::Resource beds{this, "beds", {.capacity = 2}};
    tickwork::Store<int> notes{this, "notes"};
    tickwork::Tank linen{this, "linen"};
    int patients = 0;
    TICKWORK_STATE(patients)
};

}  // namespace stored
