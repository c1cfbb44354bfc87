#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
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
    /// Like get(), for a T that later simulations of this process, and the other runs of a study, may use too. It is
    /// made again once a file has changed. So `make` must depend on nothing but the key and the files that it notes,
    /// and must change no global variable: a study also calls it outside any run. The T must not refer to the cache.
    template <class T, T (*make)(InputCache& cache, const std::string& key)>
    std::shared_ptr<const T> getShared(const std::string& key) {
        struct Shared {};
        const Maker maker = [](InputCache& cache, const std::string& text) -> std::shared_ptr<const void> {
            return std::make_shared<const T>(make(cache, text));
        };
        return std::static_pointer_cast<const T>(find(typeid(Shared), key, [&] { return findShared(maker, key); }));
    }
    /// Says that the results depend on a file, and what it held. Result files and checkpoints keep that. It is an
    /// error if the file held something else when it was noted before.
    void noteFile(const std::string& path, std::string_view contents);
    /// The files that were noted, by their absolute, normal paths.
    std::vector<InputFile> listFiles() const;

    /// No other cache of this process has had the same number, and it is not zero.
    std::uint64_t getId() const { return id_; }

    /// A checksum of a regular file, or nothing if the path names none that can be read. The file is read again only
    /// if it has changed.
    static std::optional<std::string> findDigest(const std::string& path);

    /// What getShared() has had to make since the last call, in a form that only forked relatives of this process know.
    static std::string takeMisses();
    /// Makes what a forked child has missed, so that later children find it. What only one child needs is mostly left
    /// out.
    static void preload(std::string_view misses);

private:
    using Maker = std::shared_ptr<const void> (*)(InputCache&, const std::string&);
    struct Contents;

    std::shared_ptr<const void> findShared(Maker maker, const std::string& key);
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
