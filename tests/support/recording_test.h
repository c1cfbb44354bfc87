#pragma once

#include <tickwork/tickwork.h>

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace support {

/// A fixture with a file to record in, and the ini lines that write and replay it.
class RecordingTest : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove(path); }

    std::string settings(std::string_view scheduler = "SequentialScheduler") const {
        return fmt::format(
            "record-input = true\nrecord-fingerprint = true\ninput-recording-file = \"{}\"\nscheduler-class = {}\n",
            path, scheduler);
    }
    std::string replaying() const { return settings("ReplayScheduler"); }
    std::string stimulating() const { return replaying() + "replay-mode = stimulus\n"; }
    std::string load() const { return (std::ostringstream{} << std::ifstream{path}.rdbuf()).str(); }
    void save(const std::string& bytes) const { std::ofstream{path} << bytes; }
    std::string list() const {
        std::string text;
        tickwork::listRecording(path, [&text](std::string_view line) { text += line; });
        return text;
    }

    std::string path = fmt::format("{}tickwork-{}.rec", testing::TempDir(), getpid());
};

}  // namespace support
