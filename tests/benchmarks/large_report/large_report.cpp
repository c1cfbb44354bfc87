// Writes the report of many runs of a large grid: large_report RUNS SIDE FILE. One run is simulated and stands for all,
// so that the time is that of gathering and writing.

#include <tickwork/runner/report.h>
#include <tickwork/tickwork.h>

#include <chrono>
#include <string>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

class Cell : public tw::Module {
public:
    tw::Output<int> out{this, "out"};
    tw::Input<int> in{this, "in", [this](int /*token*/) { wait_.record(rng().exponential(1.0)); }};

private:
    void initialize() override { tick_.schedulePeriodic(0s, getIndex() < 30 ? 2ms : 1s); }

    tw::Timer tick_{this, [this] { out.send(0); }};
    tw::Statistic wait_{this, "wait", {.unit = "s", .vector = true, .histogram = true}};
};

class Grid : public tw::Module {
    void build() override {
        const int side = side_();
        const auto cells = addVector<Cell>("cell", side * side);
        for (int i = 0; i < side * side; ++i) {
            if ((i + 1) % side != 0) connect(cells[i].out, cells[i + 1].in);
            connect(cells[i].out, cells[(i + side) % (side * side)].in);
        }
    }

    tw::Param<int> side_{this, "side"};
};

double timeSeconds(const auto& action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 1;
    tw::Simulation simulation{
        tw::Config::fromString(fmt::format("[General]\nsim-time-limit = 4s\n*.side = {}", argv[2]))};
    tw::RunSummarizer summarizer{simulation, tw::RunSummary::Detail::Report};
    simulation.build<Grid>();
    simulation.run();
    simulation.finish();
    std::string bytes;
    const double summarising = timeSeconds([&] { bytes = summarizer.summarize().toBytes(); });

    tw::RunCollection runs;
    const double gathering = timeSeconds([&] {
        for (std::size_t number = 0; number < std::stoul(argv[1]); ++number) {
            tw::RunSummary run = tw::RunSummary::fromBytes(bytes);
            run.runNumber = number;
            run.repetition = std::to_string(number % 10);
            run.variables = {{"plan", std::to_string(number / 10 % 4)}, {"load", std::to_string(number / 40)}};
            runs.add(std::move(run));
        }
    });
    const double writing = timeSeconds([&] { tw::ReportFile{argv[3]}.write(runs); });
    fmt::print("{:.3f} {:.3f} {:.3f}\n", summarising, gathering, writing);
}
