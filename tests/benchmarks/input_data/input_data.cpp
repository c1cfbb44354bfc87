// Times the reading of a table, and draws from it. The table is the ini file's to name.

#include <tickwork/tickwork.h>

#include <chrono>
#include <filesystem>

namespace tw = tickwork;

namespace {

double secondsFor(const auto& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// Leaves out the first draw, which prepares the others.
void printDrawTime(std::string_view name, const auto& draw) {
    constexpr int draws = 1'000'000;
    double sum = draw();
    const double seconds = secondsFor([&] {
        for (int i = 0; i < draws; ++i) sum += draw();
    });
    fmt::print("{} {} {}\n", name, seconds / draws, sum / draws);
}

class InputData : public tw::Module {
    void initialize() override {
        std::vector<double> minutes;
        const double seconds = secondsFor([&] { minutes = tw::Table{this, file_()}.column<double>("minutes"); });
        fmt::print("read {} {}\n", seconds, minutes.size());
        const tw::Weights weights{minutes};
        printDrawTime("choice", [&] { return static_cast<double>(rng().choice(weights)); });
        printDrawTime("empirical", [&] { return treatment_(); });
        printDrawTime("arrivals", [&] { return gap_().toSeconds(); });
    }

    tw::Param<std::filesystem::path> file_{this, "file"};
    tw::VolatileParam<double> treatment_{this, "treatment"};
    tw::VolatileParam<tw::Duration> gap_{this, "gap"};
};
TICKWORK_REGISTER_CLASS(InputData);

}  // namespace
