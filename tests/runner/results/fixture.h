#pragma once

#include <gmock/gmock.h>
#include <tickwork/config/study.h>
#include <tickwork/model/input.h>
#include <tickwork/model/output.h>
#include <tickwork/model/param.h>
#include <tickwork/model/timer.h>
#include <tickwork/runner/result_files.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "readers.h"
#include "support/errors.h"
#include "support/recording_probe.h"

namespace tw = tickwork;
using namespace std::chrono_literals;
using readers::OmnetppFile;
using readers::Tokens;
using support::errorOf;
using support::mentions;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

/// Runs each test in an empty working folder.
class InScratchFolder : public testing::Test {
protected:
    InScratchFolder() {
        std::string pattern = testing::TempDir() + "tickwork-results-XXXXXX";
        folder_ = mkdtemp(pattern.data());
        std::filesystem::current_path(folder_);
    }
    ~InScratchFolder() override {
        std::filesystem::current_path(previous_);
        std::filesystem::remove_all(folder_);
    }

    static std::set<std::string> listFiles() {
        std::set<std::string> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator{"."}) {
            if (!entry.is_directory()) files.insert(entry.path().lexically_normal());
        }
        return files;
    }

private:
    std::filesystem::path previous_ = std::filesystem::current_path();
    std::filesystem::path folder_;
};

inline tw::Config configOf(const std::string& ini, std::size_t run = 0) {
    return tw::Config::fromString("[General]\n" + ini, "General", run);
}

/// Sends 1, 2, 3 and so on: the first from initialize(), then one every second.
class Counter : public tw::Module {
public:
    tw::Output<int> out{this, "out"};

private:
    void initialize() override {
        count();
        tick_.schedulePeriodic(1s, 1s);
    }
    void count() {
        if (++count_ == failsAt_()) throw std::runtime_error{"the counter broke"};
        out.send(count_);
    }

    tw::Param<int> failsAt_{this, "failsAt", {.defaultValue = 0}};
    tw::Timer tick_{this, &Counter::count};
    int count_ = 0;
};

class Tally : public tw::Module {
public:
    tw::Input<int> in{this, "in", &Tally::receive};

private:
    void receive(int number) { seen_.record(number); }

    tw::Param<std::string> label_{this, "label", {.defaultValue = "first one"}};
    tw::VolatileParam<tw::Duration> unused_{this, "pause", {.defaultValue = tw::Expr{"exponential(1s)"}}};
    tw::Statistic seen_{this, "seen", {.unit = "pk"}};
};

class Net : public tw::Module {
    void build() override {
        auto& counter = add<Counter>("counter");
        for (Tally& tally : addVector<Tally>("tally", tallies_())) connect(counter.out, tally.in, 250ms);
    }

    tw::Param<int> tallies_{this, "tallies", {.defaultValue = 1}};
};

/// Runs a Net as the command line does, with files. Returns the errors' messages.
inline std::string runNet(const tw::Config& config, std::string_view suffix = {}) {
    std::string errors;
    const auto attempt = [&](const auto& action) {
        try {
            action();
        } catch (const std::exception& error) {
            errors += error.what() + std::string{"\n"};
        }
    };
    tw::Simulation sim{config};
    attempt([&] {
        tw::ResultFiles files{sim, suffix};
        attempt([&] {
            sim.build<Net>();
            sim.run();
            sim.finish();
        });
        files.commit();
    });
    return errors;
}
