#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace tickwork {

/// CRC-64/ECMA-182, in sixteen hexadecimal digits. Result files and checkpoints store it, so it must never change.
std::string formatChecksum(std::string_view bytes);

struct InputFile {
    std::string path;
    std::string digest;  ///< The formatChecksum() of what it held.
};

/// What one simulation has read from files or worked out from them, for all its modules to share. Thread-safe.
class InputCache {
public:
    InputCache();
    ~InputCache();

    /// The T that is kept under this key. The first call makes it with `make()`, which may use the cache too; other
    /// threads wait meanwhile. Nothing is kept if it throws.
    template <class T>
    std::shared_ptr<const T> get(std::string_view key, const auto& make) {
        return std::static_pointer_cast<const T>(
            find(typeid(T), key, [&]() -> std::shared_ptr<const void> { return std::make_shared<const T>(make()); }));
    }
    /// Says that the results depend on a file, and what it held. Result files and checkpoints keep that. It is an
    /// error if the file held something else when it was noted before.
    void noteFile(const std::string& path, std::string_view contents);
    /// The files that were noted, by their absolute, normal paths.
    std::vector<InputFile> listFiles() const;

    /// No other cache of this process has had the same number, and it is not zero.
    std::uint64_t getId() const { return id_; }

private:
    struct Contents;

    std::shared_ptr<const void> find(const std::type_info& type, std::string_view key,
                                     const std::function<std::shared_ptr<const void>()>& make);

    std::unique_ptr<Contents> contents_;
    std::uint64_t id_;
};

/// All of a file or a pipe. `kind`, such as "table", names it in the error if it is unreadable or past the limit.
std::string readInputFile(const std::string& path, std::string_view kind, std::size_t mostMebibytes);

/// The absolute form of a path that was written in `iniFile`, or relative to the working folder if that is empty. An
/// empty path stays empty.
std::string resolveInputPath(std::string_view iniFile, std::string_view path);

}  // namespace tickwork
