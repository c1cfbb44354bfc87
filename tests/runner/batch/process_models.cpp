// Models with state that belongs to their process. The variable AT_LOAD says what they set up while they are loaded.

#include <sys/mman.h>
#include <tickwork/config/ini_function.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/tickwork.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <semaphore>
#include <thread>

namespace tw = tickwork;

namespace {

const std::string atLoad = std::getenv("AT_LOAD") != nullptr ? std::getenv("AT_LOAD") : "";

std::ifstream trace = atLoad == "file" ? std::ifstream{"numbers.txt"} : std::ifstream{};
std::fstream journal = atLoad == "journal" ? std::fstream{"numbers.txt"} : std::fstream{};
int* const sharedCount =
    atLoad == "memory"
        ? static_cast<int*>(::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
        : nullptr;

/// Answers one question, and is joined when the process ends.
struct Helper {
    Helper() {
        if (atLoad != "thread") return;
        thread = std::jthread{[this] {
            asked.acquire();
            answered.release();
        }};
    }
    ~Helper() { asked.release(); }

    std::counting_semaphore<> asked{0};
    std::counting_semaphore<> answered{0};
    std::jthread thread;
} helper;

/// Records 3 when it runs alone.
class Loaded : public tw::Module {
    void initialize() override {
        if (crashes_()) std::abort();
        if (editsIni_()) std::ofstream{"edited.ini", std::ios::app} << "sim-time-limit = 1s\n";
        int count = 0;
        if (atLoad == "thread") {
            helper.asked.release();
            helper.answered.acquire();
            count = 3;
        } else if (atLoad == "memory") {
            count = *sharedCount += 3;
        } else {
            std::istream& numbers = atLoad == "file" ? trace : atLoad == "journal" ? journal : std::cin;
            for (int number = 0; numbers >> number;) ++count;
        }
        recordScalar("count", count);
    }

    tw::Param<bool> crashes_{this, "crashes", {.defaultValue = false}};
    tw::Param<bool> editsIni_{this, "editsIni", {.defaultValue = false}};
};

/// Prints its process, and records a draw. `leak` names a result that the runs before it in the process change.
class Sharer : public tw::Module {
    void initialize() override {
        static int runs = 0;
        fmt::print("process {}\n", ::getpid());
        if (crashes_()) std::abort();
        recordScalar("draw", rng().uniform(0, 1) + (leak_() == "scalar" ? runs : 0));
        samples_.record(leak_() == "vector" ? runs : 0);
        ++runs;
    }

    tw::Param<std::string> leak_{this, "leak", {.defaultValue = ""}};
    tw::Param<bool> crashes_{this, "crashes", {.defaultValue = false}};
    tw::Statistic samples_{this, "samples", {.vector = true}};
};

/// firstNumber(file) reads a file, and notes each reading in the file "readings".
tw::PreparedCall prepareFirstNumber(std::span<const tw::Value> arguments, tw::ExpressionContext& context) {
    const std::string path = tw::resolveInputPath(context.getIniFile(), arguments[0].toString());
    const std::string text = tw::readInputFile(path, "file", 1);
    context.getInputCache().noteFile(path, text);
    std::ofstream{"readings", std::ios::app} << '.';
    return [number = std::stod(text)](tw::ExpressionContext& /*caller*/) { return tw::Value{number}; };
}

const tw::IniFunction firstNumber{{.name = "firstNumber",
                                   .fewestArguments = 1,
                                   .mostArguments = 1,
                                   .prepare = prepareFirstNumber,
                                   .isSharedByRuns = true}};

/// Records its value, and what its own code reads from a file. It then overwrites numbers.txt, if it is told to.
class Reader : public tw::Module {
    void initialize() override {
        recordScalar("value", value_());
        if (double number = 0; std::ifstream{file_()} >> number) recordScalar("read", number);
        if (writes_() > 0) std::ofstream{"numbers.txt"} << writes_();
    }

    tw::Param<double> value_{this, "value", {.defaultValue = 0}};
    tw::Param<std::string> file_{this, "file", {.defaultValue = ""}};
    tw::Param<int> writes_{this, "writes", {.defaultValue = 0}};
    TICKWORK_STATE()
};

/// Reads tables in each way that a model can, and rewrites stays.csv afterwards if it is told to.
class Ward : public tw::Module {
    void initialize() override {
        const tw::Table stays{this, "stays.csv"};
        recordScalar("minutes", stays.column<double>("stay", "min").back());
        recordScalar("seconds", stays.column<double>("stay", "s").back());
        recordScalar("beds", stays.column<int>(2).back());
        const tw::Table withoutLast{this, "stays.csv", {.lastRow = tw::LastRow::Total}};
        recordScalar("rows", static_cast<double>(withoutLast.column<double>("stay", "min").size()));
        recordScalar("drawn", drawn_() + gap_().toSeconds());
        if (appends_()) std::ofstream{"stays.csv", std::ios::app} << "7,1\n";
    }

    tw::Resource nurses_{this, "nurses"};
    tw::VolatileParam<double> drawn_{this, "drawn"};
    tw::VolatileParam<tw::Duration> gap_{this, "gap"};
    tw::Param<bool> appends_{this, "appends", {.defaultValue = false}};
};

}  // namespace

TICKWORK_REGISTER_CLASS(Loaded);
TICKWORK_REGISTER_CLASS(Sharer);
TICKWORK_REGISTER_CLASS(Ward);
TICKWORK_REGISTER_CLASS(Reader);
