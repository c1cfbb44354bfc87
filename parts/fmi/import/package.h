#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "description.h"
#include "scratch_folder.h"

namespace tickwork::fmi {

/// An FMU that has been unpacked and loaded. Its instances share it.
class Package {
public:
    /// Takes the bytes of the archive. An Error gives the cause, and the caller adds the file's name.
    explicit Package(std::string_view archive);

    const Description& getDescription() const { return description_; }
    std::filesystem::path getResources() const { return folder_.getPath() / "resources"; }
    /// Null if the binary lacks the function.
    void* findFunction(const std::string& name) const;

private:
    Description description_;
    ScratchFolder folder_;
    std::shared_ptr<void> library_;
};

}  // namespace tickwork::fmi
