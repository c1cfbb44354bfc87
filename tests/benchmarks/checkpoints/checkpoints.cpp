// Saves and restores MODULES modules (default: 100,000), each with ten pending events: checkpoints FILE [MODULES]
#include <tickwork/tickwork.h>

#include <chrono>
#include <filesystem>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

struct Node : tw::Module {
    void initialize() override {
        for (int i = 0; i < 10; ++i) receive(i);
    }
    void receive(std::int64_t tag) {
        sum += tag;
        out.sendAfter(rng().exponential(tw::Duration{1s}), tag);
    }

    tw::Input<std::int64_t> in{this, "in", &Node::receive};
    tw::Output<std::int64_t> out{this, "out"};
    std::int64_t sum = 0;
    TICKWORK_STATE(sum)
};

struct Ring : tw::Module {
    explicit Ring(int size) : count(size) {}
    void build() override {
        auto nodes = addVector<Node>("node", count);
        for (int i = 0; i < count; ++i) connect(nodes[i].out, nodes[(i + 1) % count].in, 1ms);
    }

    int count;
    TICKWORK_STATE()
};

double measureSeconds(const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string file = argc > 1 ? argv[1] : "ring.state";
    const int modules = argc > 2 ? std::stoi(argv[2]) : 100'000;
    tw::Simulation first;
    first.build<Ring>(modules);
    first.runUntil(1s);
    const double saving = measureSeconds([&] { first.save(file); });
    tw::Simulation second;
    second.build<Ring>(modules);
    const double restoring = measureSeconds([&] { second.restore(file); });
    fmt::print(
        "save {:.3f} s, restore {:.3f} s, {:.1f} bytes an event\n", saving, restoring,
        static_cast<double>(std::filesystem::file_size(file)) / static_cast<double>(second.getFES()->getLength()));
    std::filesystem::remove(file);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
