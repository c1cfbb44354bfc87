#include "support/process_test.h"

#include <limits>
#include <memory>

namespace {

struct Depot : tw::Module {
    tw::Store<std::string> open{this, "open"};
    tw::Store<std::unique_ptr<int>> shelf{this, "shelf", {.capacity = 1}};
    tw::Tank fuel{this, "fuel", {.capacity = 10, .level = 4}};
    tw::WaitQueue gate{this, "gate"};
};

class Stores : public support::ProcessTest {
protected:
    tw::ProcessRef startGetter(const std::string& name) {
        return start([=, this]() -> Story {
            const std::string item = co_await depot.open.get();
            note(name + " got " + item);
            co_return 0;
        });
    }
    void putAt(tw::Duration time, const std::string& item) {
        script.at(time, [=, this] { EXPECT_TRUE(depot.open.tryPut(item)); });
    }
    void transferAt(tw::Duration time, double amount, tw::WaitOptions options = {}) {
        start([=, this]() -> Story {
            co_await tw::delay(time);
            auto transfer = amount < 0 ? depot.fuel.get(-amount, options) : depot.fuel.put(amount, options);
            const bool isDone = co_await transfer;
            note(fmt::format("{}{}", amount, isDone ? "" : " failed"));
            co_return 0;
        });
    }

    Depot& depot = script.add<Depot>("depot");
};

TEST_F(Stores, ItemsAndGettersAreFirstInFirstOutAndNobodySlipsIn) {
    startGetter("a");
    startGetter("b");
    script.at(1s, [this] {
        for (const char* item : {"x", "y", "z"}) EXPECT_TRUE(depot.open.tryPut(item));
        EXPECT_EQ(depot.open.tryGet(), "z");
        EXPECT_EQ(depot.open.tryGet(), std::nullopt);
    });
    EXPECT_THAT(play(), ElementsAre("a got x@1s", "b got y@1s"));
    sim.finish();
    EXPECT_EQ(sim.getResults().getScalar("Script.depot", "open.level:max"), 1);
    EXPECT_EQ(sim.getResults().getScalar("Script.depot", "open.get.waitingTime:sum"), 2);
}

TEST_F(Stores, WithAPatienceGetGivesAnOptional) {
    start([this]() -> Story {
        const std::optional<std::string> none = co_await depot.open.get({.patience = 1s});
        note(none.value_or("nothing"));
        const std::optional<std::string> some = co_await depot.open.get(5s);
        note(some.value_or("nothing"));
        co_return 0;
    });
    putAt(2s, "x");
    EXPECT_THAT(play(), ElementsAre("nothing@1s", "x@2s"));
}

TEST_F(Stores, AFullOneMakesPuttersWait) {
    start([this]() -> Story {
        for (int i = 1; i <= 3; ++i) {
            const bool isStored = co_await depot.shelf.put(std::make_unique<int>(i), {.patience = 3s});
            note(fmt::format("{} {}", i, isStored));
        }
        co_return 0;
    });
    auto refused = std::make_unique<int>(9);
    EXPECT_FALSE(depot.shelf.tryPut(std::move(refused)));
    EXPECT_NE(refused, nullptr);  // NOLINT(bugprone-use-after-move)
    script.at(2s, [this] { EXPECT_EQ(**depot.shelf.tryGet(), 1); });
    EXPECT_THAT(play(), ElementsAre("1 true@0s", "2 true@2s", "3 false@5s"));
    EXPECT_EQ(*depot.shelf.getItems().front(), 2);
}

TEST_F(Stores, AnItemThatWasGrantedToACancelledProcessComesBack) {
    const tw::ProcessRef first = startGetter("a");
    script.at(1s, [&] {
        EXPECT_TRUE(depot.open.tryPut("x") && depot.open.tryPut("y"));
        first.cancel();
    });
    EXPECT_THAT(play(), IsEmpty());
    EXPECT_THAT(depot.open.getItems(), ElementsAre("x", "y"));
}

TEST_F(Stores, ItemsThatComeBackKeepTheirOrder) {
    const std::vector<tw::ProcessRef> getters{startGetter("a"), startGetter("b"), startGetter("c"), startGetter("d")};
    script.at(1s, [&] {
        for (const char* item : {"v", "w", "x", "y", "z"}) EXPECT_TRUE(depot.open.tryPut(item));
        for (const int index : {1, 3, 0}) getters[index].cancel();
        EXPECT_EQ(depot.open.tryGet(), "v");
        getters[2].cancel();
    });
    EXPECT_THAT(play(), IsEmpty());
    EXPECT_THAT(depot.open.getItems(), ElementsAre("w", "x", "y", "z"));
}

TEST_F(Stores, PutFromMovesOnlyWhatItStores) {
    start([this]() -> Story {
        for (int i = 1; i <= 3; ++i) {
            auto item = std::make_unique<int>(i);
            const bool isStored = co_await depot.shelf.putFrom(item, {.patience = 3s});
            note(fmt::format("{} {}", isStored, item ? *item : 0));
        }
        co_return 0;
    });
    script.at(2s, [this] { EXPECT_EQ(**depot.shelf.tryGet(), 1); });
    EXPECT_THAT(play(), ElementsAre("true 0@0s", "true 0@2s", "false 3@5s"));
    EXPECT_EQ(*depot.shelf.getItems().front(), 2);
}

TEST_F(Stores, AnInterruptAfterTheGrantLosesNoItem) {
    const tw::ProcessRef getter = startGetter("a");
    script.at(1s, [&] {
        EXPECT_TRUE(depot.open.tryPut("x"));
        getter.interrupt();
    });
    EXPECT_THAT(play(), ElementsAre("a got x@1s"));
}

TEST_F(Stores, LosersAndInterruptedGroupsTakeNothing) {
    const auto fetch = [this]() -> tw::Task<std::string> { co_return co_await depot.open.get(); };
    const tw::ProcessRef process = start([&]() -> Story {
        co_await tw::anyOf(depot.open.get(), fetch(), tw::delay(1s));
        try {
            co_await tw::allOf(depot.open.get(), depot.fuel.get(3), tw::delay(9s));
        } catch (const tw::Interrupted&) {
            note("interrupted");
        }
        co_return 0;
    });
    putAt(2s, "x");
    script.at(3s, [&] { process.interrupt(); });
    EXPECT_THAT(play(), ElementsAre("interrupted@3s"));
    EXPECT_THAT(depot.open.getItems(), ElementsAre("x"));
    EXPECT_EQ(depot.fuel.getLevel(), 4);
}

TEST_F(Stores, DeletingOneFailsItsWaitersButNotThoseItHasServed) {
    startGetter("served");
    startGetter("waiting");
    script.at(1s, [this] {
        EXPECT_TRUE(depot.open.tryPut("x"));
        depot.deleteModule();
    });
    EXPECT_THAT(errorOfRun(), mentions("Script.depot.open.get was deleted"));
}

TEST_F(Stores, ATankServesWholeAmountsInOrderOnBothSides) {
    transferAt(1s, -6);
    transferAt(2s, -1);
    transferAt(3s, 5);
    transferAt(4s, 9);
    transferAt(5s, -2);
    transferAt(6s, 5, {.patience = 1s});
    EXPECT_THAT(play(), ElementsAre("5@3s", "-6@3s", "-1@3s", "-2@5s", "9@5s", "5 failed@7s"));
    EXPECT_EQ(depot.fuel.getLevel(), 9);
}

TEST_F(Stores, ATankForgivesRoundingAndRefusesBadAmounts) {
    tw::Tank& fuel = depot.fuel;
    EXPECT_TRUE(fuel.tryGet(4));
    for (int i = 0; i < 10; ++i) EXPECT_TRUE(fuel.tryPut(0.1));
    EXPECT_FALSE(fuel.tryGet(1.000001));
    EXPECT_TRUE(fuel.tryGet(1));
    EXPECT_EQ(fuel.getLevel(), 0);
    EXPECT_THAT(errorOf([&] { (void)fuel.get(11); }), mentions("11", "never fit", "Script.depot.fuel"));
    EXPECT_THAT(errorOf([&] { (void)fuel.put(-1); }), mentions("-1", "negative"));
    EXPECT_THAT(errorOf([&] { (void)fuel.tryPut(std::numeric_limits<double>::quiet_NaN()); }), mentions("not finite"));
}

TEST(Tanks, DecimalAmountsAddUpHoweverManyTheyAre) {
    for (const int parts : {10, 100, 1000}) {
        Stage stage{"**.fuel.capacity = 30\n**.fuel.level = 30\n"};
        tw::Tank& fuel = stage.script.add<Depot>("depot").fuel;
        int count = 0;
        while (fuel.tryGet(1.0 / parts)) ++count;
        EXPECT_EQ(count, 30 * parts);
        EXPECT_EQ(fuel.getLevel(), 0);
        while (fuel.tryPut(1.0 / parts)) --count;
        EXPECT_EQ(count, 0);
        EXPECT_EQ(fuel.getLevel(), 30);
        EXPECT_TRUE(fuel.tryGet(30) && fuel.tryPut(1e-9 / 3));
        EXPECT_EQ(fuel.getLevel(), 1e-9 / 3);
    }
}

TEST(StoreSettings, ComeFromTheIniFileAndAreChecked) {
    Stage stage{"**.open.capacity = 3\n**.fuel.level = 2.5\n"};
    const auto& depot = stage.script.add<Depot>("depot");
    EXPECT_EQ(depot.open.getCapacity(), 3);
    EXPECT_EQ(depot.fuel.getLevel(), 2.5);
    EXPECT_THAT(errorOf([] { Stage{"**.open.capacity = 0\n"}.script.add<Depot>("d"); }),
                mentions("d.open", "at least 1"));
    EXPECT_THAT(errorOf([] { Stage{"**.fuel.level = 11\n"}.script.add<Depot>("d"); }),
                mentions("d.fuel", "level of 11"));
}

TEST_F(Stores, AModelCanBuildOnTheWaitQueue) {
    int permits = 0;
    for (const int priority : {2, 0, 1, 3}) {
        start([&, priority]() -> Story {
            const auto take = [&permits] { return permits > 0 && permits-- > 0; };
            const bool isIn = co_await depot.gate.wait(take, {.priority = priority, .patience = 5s});
            note(fmt::format("{} {}", priority, isIn));
            co_return 0;
        });
    }
    script.at(1s, [&] {
        permits = 3;
        depot.gate.serve();
    });
    EXPECT_THAT(play(), ElementsAre("0 true@1s", "1 true@1s", "2 true@1s", "3 false@5s"));
}

}  // namespace
