#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

/// What `stat` says of a regular file. It changes whenever the file's bytes do, except within one tick of the file
/// system's clock.
struct FileVersion {
    /// Nothing unless the path names a regular file.
    static std::optional<FileVersion> find(const std::string& path);

    /// True if the last change was so long before that time that any change since has given another version.
    bool isOlderThan(std::chrono::system_clock::time_point time) const;
    friend bool operator==(const FileVersion&, const FileVersion&) = default;

    std::uint64_t device;
    std::uint64_t inode;
    std::uint64_t size;
    std::chrono::nanoseconds written;  ///< Since 1970, as is `changed`.
    std::chrono::nanoseconds changed;
};

struct NotedFile {
    std::string path;
    std::string digest;
    std::optional<FileVersion> version;
    bool isSettled;  ///< While the file has that version, it has that digest.
};

/// A value, and the files that it was made from.
struct CachedValue {
    std::shared_ptr<const void> value;
    std::vector<NotedFile> files;
    std::chrono::system_clock::time_point begun = std::chrono::system_clock::now();
};

/// The values of InputCache::getShared(), which outlive their simulations. A `user` is the id of an InputCache.
/// Thread-safe.
class ProcessCache {
public:
    struct Key {
        std::uintptr_t maker;  ///< The address of the function that makes the value.
        std::string text;

        friend auto operator<=>(const Key&, const Key&) = default;
    };

    static ProcessCache& get();

    /// Null unless the value is there and none of its files has changed.
    std::shared_ptr<const CachedValue> find(const Key& key, std::uint64_t user);
    void add(const Key& key, CachedValue value, std::uint64_t user);
    /// Drops the values that this user has not needed, if their files have more than 64 MiB in all.
    void trim(std::uint64_t user);

    std::string takeMisses();
    /// Counts the misses of another process, and gives those that are likely to come again.
    std::vector<Key> chooseToPreload(std::string_view misses);

private:
    struct Slot {
        std::shared_ptr<const CachedValue> value;
        std::uint64_t lastUser;
    };

    std::mutex mutex_;
    std::map<Key, Slot> slots_;
    std::string misses_;  ///< For each one: the maker, the size of the text, and the text.
    std::map<Key, std::size_t> missCounts_;
};

}  // namespace tickwork::ini
