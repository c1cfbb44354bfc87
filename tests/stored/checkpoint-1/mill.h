#pragma once

#include <tickwork/tickwork.h>

#include <unordered_map>

namespace stored {

struct Sack {
    std::int64_t bitLength() const { return weight; }

    std::int64_t weight = 0;
    TICKWORK_FIELDS(weight)
};

class Cart : public tickwork::Module {
public:
    tickwork::Input<Sack> in{this, "in", [this](Sack sack) { load.record(sack.weight); }};

private:
    tickwork::Statistic load{this, "load", {.vector = true, .histogram = true, .percentiles = true, .pooled = true}};
    TICKWORK_STATE()
};

class Mill : public tickwork::Module {
    void initialize() override { turn.schedulePeriodic(grind(), std::chrono::milliseconds{100}); }
    void work() {
        if (turns++ % 15 == 0) {
            if (cart) cart->deleteModule();
            cart = appendToVector<Cart>("cart");
            connect(out.append(), cart->in, tickwork::Channel{.datarate = 40});
        }
        const Sack sack{rng().intuniform(1, 9)};
        level.set(++sizes[sack.weight]);
        if (!store.tryPut(sack)) out.back().sendAfter(grind(), *store.tryGet());
    }

    tickwork::OutputVector<Sack> out{this, "out", {.optional = true}};
    tickwork::VolatileParam<tickwork::Duration> grind{
        this, "grind", {.defaultValue = tickwork::Expr{"uniform(0s, 1s)"}}};
    tickwork::Timer turn{this, "turn", &Mill::work};
    tickwork::Store<Sack> store{this, "store", {.capacity = 2}};
    tickwork::Level level{this, "level", {.vector = true}};
    tickwork::Ref<Cart> cart;
    std::unordered_map<std::int64_t, int> sizes;
    int turns = 0;
    TICKWORK_STATE(cart, sizes, turns)
};

}  // namespace stored
