// Any movable type is a message.

#include "support/kernel_test.h"

#include <array>
#include <deque>
#include <numeric>
#include <queue>

namespace {

using Messages = support::StageTest;
using support::Keeper;

struct Copies {
    Copies() = default;
    Copies(const Copies& other) : generation(other.generation + 1) {}
    Copies(Copies&&) = default;
    int generation = 0;
};

/// Claims to be copyable, as every struct with a standard container does.
struct Batch {
    std::string label;
    std::vector<std::unique_ptr<int>> items;
};
struct Shipment {
    int number;
    Batch batch;
};
struct Branch {
    std::string label;
    std::vector<Branch> branches;
};

template <std::size_t alignment>
struct alignas(alignment) Aligned {
    Aligned() = default;
    Aligned(const Aligned& other) : wasAligned(other.wasAligned) { wasAligned &= isAligned(); }
    bool isAligned() const { return reinterpret_cast<std::uintptr_t>(this) % alignment == 0; }
    bool wasAligned = true;
};

template <class T>
T sendThrough(T message) {
    tw::Simulation sim;
    auto& keeper = sim.build<Keeper<T>>();
    Script::connect(keeper.out, keeper.in);
    keeper.out.send(std::move(message));
    sim.run();
    return std::move(keeper.got.at(0));
}

TEST_F(Messages, AreCopiedToEachTargetInConnectionOrderAndMovedIntoTheLast) {
    auto keepers = script.addVector<Keeper<Copies>>("keeper", 3);
    for (const int target : {2, 0, 1}) Script::connect(keepers[0].out, keepers[target].in);
    keepers[0].out.send({});
    sim.step();
    EXPECT_EQ(keepers[2].got.at(0).generation, 1);
    EXPECT_THAT(keepers[0].got, IsEmpty());
    sim.run();
    EXPECT_EQ(keepers[0].got.at(0).generation, 1);
    EXPECT_EQ(keepers[1].got.at(0).generation, 0);
}

TEST_F(Messages, MayBeMoveOnly) {
    EXPECT_EQ(*sendThrough(std::make_unique<int>(7)), 7);
    Shipment shipment{1, {"nails", {}}};
    shipment.batch.items.push_back(std::make_unique<int>(8));
    EXPECT_EQ(*sendThrough(std::move(shipment)).batch.items.at(0), 8);
    static_assert(!tw::detail::isCopyable<std::queue<Batch>>());
}

TEST_F(Messages, MayHoldThemselves) {
    auto& keeper = script.add<Keeper<Branch>>("keeper");
    Script::connect(keeper.out, keeper.in);
    Script::connect(keeper.out, keeper.in);
    keeper.out.send({"trunk", {{"twig", {}}}});
    sim.run();
    EXPECT_EQ(keeper.got.at(0).branches.at(0).label, "twig");
    EXPECT_EQ(keeper.got.at(1).branches.at(0).label, "twig");
}

TEST_F(Messages, ThatAreMoveOnlyHaveOneTarget) {
    auto keepers = script.addVector<Keeper<Batch>>("keeper", 2);
    Script::connect(keepers[0].out, keepers[0].in);
    EXPECT_THAT(errorOf([&] { Script::connect(keepers[0].out, keepers[1].in); }),
                mentions("Script.keeper[0].out", ": Batch is move-only"));
}

TEST_F(Messages, MayBeLarge) {
    std::array<int, 25'000> numbers{};
    std::iota(numbers.begin(), numbers.end(), 1);
    EXPECT_TRUE(sendThrough(numbers) == numbers);
}

TEST_F(Messages, KeepTheirAlignmentAmongEventsOfOtherSizes) {
    const auto check = [&]<class T>(const T& message) {
        auto& keeper = script.appendToVector<Keeper<T>>("keeper");
        for (int i = 0; i < 50; ++i) {
            script.noteAt(1s, "filler");
            script.scheduleAfter(0s, keeper.in, message);
        }
        sim.runUntil(0s);
        EXPECT_THAT(keeper.got,
                    testing::AllOf(testing::SizeIs(50), testing::Each(testing::Field(&T::wasAligned, true))));
    };
    check(Aligned<32>{});
    check(Aligned<64>{});
    check(Aligned<256>{});
}

TEST_F(Messages, AreDestroyedWhetherTheyArriveOrNot) {
    const auto token = std::make_shared<int>();
    {
        Stage stage;
        Script& doomed = stage.addScript("doomed");
        stage.script.at(1s, [token, &doomed] { doomed.deleteModule(); });
        doomed.at(2s, [token] {});
        stage.script.at(3s, [token] { throw std::runtime_error("failed"); });
        stage.script.at(4s, [token] {});
        EXPECT_THROW(stage.sim.run(), tw::Error);
        EXPECT_EQ(token.use_count(), 2);
    }
    EXPECT_EQ(token.use_count(), 1);
}

}  // namespace
