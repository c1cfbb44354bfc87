#pragma once

#include "support/kernel_test.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace support {

/// A fixture with a folder of its own, which is not the working one.
class DataFolderTest : public testing::Test {
protected:
    ~DataFolderTest() override { std::filesystem::remove_all(folder); }

    /// Gives the file's path.
    std::string write(const std::string& name, std::string_view text) const {
        const std::filesystem::path path = folder / name;
        std::filesystem::create_directories(path.parent_path());
        std::ofstream{path, std::ios::binary} << text;
        return path;
    }
    tw::Config configOf(std::string_view lines) const { return tw::Config::fromFile(write("omnetpp.ini", lines)); }

    const std::filesystem::path folder = [] {
        std::string name = testing::TempDir() + "tickwork-data-XXXXXX";
        return std::filesystem::path{mkdtemp(name.data())};
    }();
};

}  // namespace support
