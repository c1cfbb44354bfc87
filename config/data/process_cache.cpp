#include "data/process_cache.h"

#include "ini_limits.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace tickwork::ini {

using namespace std::chrono_literals;

std::optional<FileVersion> FileVersion::find(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    const auto convert = [](timespec time) { return time.tv_sec * 1s + time.tv_nsec * 1ns; };
    return FileVersion{status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
                       convert(status.st_mtim), convert(status.st_ctim)};
}

bool FileVersion::isOlderThan(std::chrono::system_clock::time_point time) const {
    // Linux stamps files with a clock that ticks at least every 10 ms. Some file systems keep only even seconds.
    const std::chrono::nanoseconds tick = changed % 1s == 0s ? 2s : 10ms;
    return changed + 2 * tick < time.time_since_epoch();
}

ProcessCache& ProcessCache::get() {
    // It is never destroyed, which would only cost time at the end of each run's process.
    static auto* const cache = new ProcessCache;
    return *cache;
}

std::shared_ptr<const CachedValue> ProcessCache::find(const Key& key, std::uint64_t user) {
    const std::lock_guard lock{mutex_};
    const auto slot = slots_.find(key);
    if (slot == slots_.end()) return nullptr;
    const auto isUnchanged = [](const NotedFile& file) { return FileVersion::find(file.path) == file.version; };
    if (!std::ranges::all_of(slot->second.value->files, isUnchanged)) {
        slots_.erase(slot);
        return nullptr;
    }
    slot->second.lastUser = user;
    return slot->second.value;
}

void ProcessCache::add(const Key& key, CachedValue value, std::uint64_t user) {
    // A pipe gives its bytes only once.
    if (!std::ranges::all_of(value.files, [](const NotedFile& file) { return file.version.has_value(); })) return;
    const std::lock_guard lock{mutex_};
    // Nothing takes the misses of a program that embeds simulations.
    if (misses_.size() < limits::mebibyte) {
        const std::array<std::uintptr_t, 2> header{key.maker, key.text.size()};
        misses_.append(reinterpret_cast<const char*>(header.data()), sizeof header).append(key.text);
    }
    if (std::ranges::all_of(value.files, &NotedFile::isSettled)) {
        slots_.insert_or_assign(key, Slot{std::make_shared<const CachedValue>(std::move(value)), user});
    }
}

void ProcessCache::trim(std::uint64_t user) {
    constexpr std::uint64_t sizeOfASlot = 4096;
    const std::lock_guard lock{mutex_};
    std::uint64_t unusedSize = 0;
    for (const auto& [key, slot] : slots_) {
        if (slot.lastUser == user) continue;
        unusedSize += sizeOfASlot;
        for (const NotedFile& file : slot.value->files) unusedSize += file.version->size;
    }
    if (unusedSize <= 64 * limits::mebibyte) return;
    std::erase_if(slots_, [user](const auto& entry) { return entry.second.lastUser != user; });
    missCounts_.clear();
}

std::string ProcessCache::takeMisses() {
    const std::lock_guard lock{mutex_};
    return std::exchange(misses_, {});
}

std::vector<ProcessCache::Key> ProcessCache::chooseToPreload(std::string_view misses) {
    const std::lock_guard lock{mutex_};
    const bool isFirstRun = missCounts_.empty();
    std::vector<Key> chosen;
    for (std::array<std::uintptr_t, 2> header{}; !misses.empty(); misses.remove_prefix(sizeof header + header[1])) {
        std::memcpy(header.data(), misses.data(), sizeof header);
        Key key{header[0], std::string{misses.substr(sizeof header, header[1])}};
        // Most runs need what the first did. Otherwise it takes a second miss, and then ever more, since a run may have
        // a table of its own, or rewrite one.
        const std::size_t count = ++missCounts_[key];
        if (isFirstRun || (count > 1 && std::has_single_bit(count))) chosen.push_back(std::move(key));
    }
    return chosen;
}

}  // namespace tickwork::ini
