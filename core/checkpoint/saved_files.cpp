#include "saved_files.h"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace tickwork::detail {
namespace {

std::string normalizePath(const std::filesystem::path& path) { return absolute(path).lexically_normal(); }

}  // namespace

SavedFiles SavedFiles::of(const Network& network) {
    SavedFiles files;
    for (const InputFile& file : network.inputs.listFiles()) files.digests[file.path] = file.digest;
    const std::filesystem::path iniFile = network.run.config.variable("inifile");
    files.folder = normalizePath("." / iniFile.parent_path());
    return files;
}

void FileCheck::requireUnchanged(const SavedFiles& saved) {
    namespace fs = std::filesystem;
    if (saved.digests.empty()) return;
    SavedFiles own = SavedFiles::of(network_);
    for (const auto& [oldPath, digest] : saved.digests) {
        std::error_code missing;
        const std::string beside = normalizePath(own.folder / fs::path{oldPath}.lexically_relative(saved.folder));
        const bool hasMoved = !own.digests.contains(oldPath) && fs::is_regular_file(beside, missing);
        const std::string& path = hasMoved ? beside : oldPath;
        if (!own.digests.contains(path)) {
            if (!fs::is_regular_file(path, missing)) continue;
            // The model may read it later, and it must not change until then either.
            const std::string contents = (std::ostringstream{} << std::ifstream{path}.rdbuf()).str();
            network_.inputs.noteFile(path, contents);
            own.digests[path] = formatChecksum(contents);
        }
        if (own.digests[path] != digest) {
            throw Error(fmt::format(
                "'{}' has changed since the saved run read it; put back what it held, or start afresh", path));
        }
        if (path != oldPath) moved_[oldPath] = path;
    }
}

bool FileCheck::namesMovedFile(const Parameter& parameter, const SavedParameter& saved) const {
    if (moved_.empty() || parameter.isMutable()) return false;
    const auto pathIn = [](const Value* value) {
        const bool isText = value != nullptr && value->type() == Value::Type::String && !value->toString().empty();
        return isText ? normalizePath(value->toString()) : std::string{};
    };
    const Assign old = ParameterChanges::toAssignment(saved);
    const auto move = moved_.find(pathIn(std::get_if<Value>(&old.value)));
    const Value value = parameter.getValue();
    return move != moved_.end() && move->second == pathIn(&value);
}

}  // namespace tickwork::detail
