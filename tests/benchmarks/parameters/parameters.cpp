// Many modules that each look a parameter up in the ini file, which the cells of Clocked do not.

#include <tickwork/tickwork.h>

namespace tw = tickwork;

class Weighted : public tw::Module {
public:
    tw::Param<int> weight{this, "weight"};
};

class Weights : public tw::Module {
    void build() override {
        auto cells = addVector<Weighted>("cell", n_());
        long total = 0;
        for (int i = 0; i < n_(); ++i) total += cells[i].weight();
        fmt::print("total weight {}\n", total);
    }

    tw::Param<int> n_{this, "n"};
};
TICKWORK_REGISTER_CLASS(Weights);
