#pragma once

#include "support/kernel_test.h"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace support {

/// A fixture with a folder of its own.
class CheckpointTest : public testing::Test {
protected:
    ~CheckpointTest() override { std::filesystem::remove_all(folder); }

    static std::string readFile(const std::string& path) {
        return (std::ostringstream{} << std::ifstream{path}.rdbuf()).str();
    }
    static void writeFile(const std::string& path, std::string_view bytes) { std::ofstream{path} << bytes; }

    template <class Network>
    void saveAt(tw::Duration time, const std::string& lines = {}) {
        tw::Simulation sim{ini(lines)};
        sim.build<Network>();
        sim.runUntil(tw::SimTime{time});
        sim.save(file);
    }
    template <class Network>
    std::string errorOfSaving(tw::Duration time = {}) {
        return errorOf([&] { saveAt<Network>(time); });
    }
    template <class Network>
    std::string errorOfRestoring(const std::string& lines = {}) {
        tw::Simulation sim{ini(lines)};
        sim.build<Network>();
        return errorOf([&] { sim.restore(file); });
    }

    const std::string folder = [] {
        std::string pattern = testing::TempDir() + "checkpoint-XXXXXX";
        return std::string{mkdtemp(pattern.data())};
    }();
    const std::string file = folder + "/saved.state";
};

/// All that two runs must have in common. The results are bytes, as NaN equals nothing.
struct Answer {
    static Answer of(tw::Simulation& sim, bool hasEventNumbers = true) {
        sim.run();
        sim.finish();
        tw::ResultData data = sim.getResults().getData();
        Answer answer{sim.getFingerprint(), sim.getEventNumber(), sim.getTime(), {}};
        for (auto& [path, results] : data.modules) {
            for (tw::VectorResult& vector : results.vectors) {
                if (hasEventNumbers) break;
                vector.hasEventNumbers = false;
                for (tw::VectorSample& sample : vector.samples) sample.eventNumber = 0;
            }
            answer.results += path + tw::toText(results, SIZE_MAX) + '\n';
        }
        return answer;
    }

    std::optional<std::string> fingerprint;
    std::uint64_t events;
    tw::SimTime end;
    std::string results;
};

inline void expectSame(const Answer& actual, const Answer& expected) {
    EXPECT_EQ(actual.fingerprint, expected.fingerprint);
    EXPECT_EQ(actual.events, expected.events);
    EXPECT_EQ(actual.end, expected.end);
    const auto [ours, theirs] = std::ranges::mismatch(actual.results, expected.results);
    const std::size_t line = actual.results.rfind('\n', ours - actual.results.begin()) + 1;
    const std::size_t from = std::max<std::ptrdiff_t>(ours - actual.results.begin() - 100, 0);
    EXPECT_EQ(actual.results.substr(from, 200), expected.results.substr(from, 200)) << actual.results.substr(line, 60);
    EXPECT_EQ(actual.results.size(), expected.results.size());
}

}  // namespace support
