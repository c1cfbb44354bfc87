#include "support/process_test.h"

#include <algorithm>
#include <memory>
#include <random>

namespace {

using StoreOrder = support::ProcessTest;

TEST_F(StoreOrder, GivesByPriorityAndThenByAge) {
    using Item = std::unique_ptr<int>;
    tw::Store<Item> jobs{&script, "jobs", {}, [](const Item& a, const Item& b) { return *a / 10 < *b / 10; }};
    for (const int job : {31, 12, 30, 25, 11}) EXPECT_TRUE(jobs.tryPut(std::make_unique<int>(job)));
    EXPECT_EQ(*jobs.getItems().back(), 30);
    for (const int job : {12, 11, 25, 31, 30}) EXPECT_EQ(*jobs.tryGet().value(), job);
}

TEST_F(StoreOrder, AGetWithAPredicateLetsOthersPass) {
    tw::Store<int> parts{&script, "parts"};
    const auto want = [&](int wanted) {
        start([&, wanted]() -> Story {
            const auto part = co_await parts.getIf([wanted](int each) { return each == wanted; }, {.patience = 9s});
            note(part ? std::to_string(*part) : "none");
            co_return 0;
        });
    };
    want(7);
    want(5);
    want(99);
    start([&]() -> Story {
        note(fmt::format("any {}", co_await parts.get()));
        co_return 0;
    });
    for (int i = 3; i <= 8; ++i) script.at(1s * i, [&, i] { EXPECT_TRUE(parts.tryPut(i)); });
    script.at(8500ms, [&] { note(fmt::format("try {}", parts.tryGetIf([](int each) { return each > 4; }).value())); });
    EXPECT_THAT(play(), ElementsAre("any 3@3s", "5@5s", "7@7s", "try 6@8.5s", "none@9s"));
    EXPECT_THAT(parts.getItems(), ElementsAre(4, 8));
}

TEST_F(StoreOrder, ItemsThatComeBackInAnyOrderTakeTheirOldPlaces) {
    tw::Store<int> parts{&script, "parts"};
    std::vector<tw::ProcessRef> getters(50);
    for (tw::ProcessRef& getter : getters) getter = start([&]() -> Story { co_return co_await parts.get(); });
    for (int i = 0; i < 60; ++i) EXPECT_TRUE(parts.tryPut(i));
    std::shuffle(getters.begin(), getters.end(), std::mt19937{1});
    for (const tw::ProcessRef& getter : getters) {
        getter.cancel();
        EXPECT_TRUE(std::ranges::is_sorted(parts.getItems()));
    }
    for (int i = 0; i < 60; ++i) EXPECT_EQ(parts.tryGet(), i);
}

struct Warehouse : tw::Module {
    tw::Process fill() {
        for (int i = 0; i < 3; ++i) co_await shelf.put(i);
        co_await tank.put(5);
        doneAt = simTime();
    }
    tw::Store<int> shelf{this, "shelf", {.capacity = 1}};
    tw::Tank tank{this, "tank", {.capacity = 2}};
    tw::SimTime doneAt;
};

TEST(StoreCapacity, FollowsItsParameter) {
    tw::Simulation sim{ini("*.shelf.capacity.change-at = 0s: 2, 5s: inf\n*.tank.capacity.change-at = 8s: 5")};
    Warehouse& warehouse = sim.build<Warehouse>();
    warehouse.spawn(warehouse.fill());
    EXPECT_EQ(warehouse.shelf.getSize(), 2U);
    sim.run();
    EXPECT_EQ(warehouse.doneAt, tw::SimTime{8s});
}

}  // namespace
