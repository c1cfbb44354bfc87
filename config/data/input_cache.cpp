#include <tickwork/config/input_cache.h>

#include "data/process_cache.h"
#include "ini_limits.h"
#include "reader/reader.h"
#include "text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <boost/crc.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>
#include <typeindex>

namespace tickwork {

struct InputCache::Contents {
    static inline std::atomic<std::uint64_t> count = 0;

    /// Both also add the file to what the value that is being made depends on.
    void note(const ini::NotedFile& file);
    void dependOn(const ini::NotedFile& file) {
        if (inProgress != nullptr) inProgress->files.push_back(file);
    }

    std::recursive_mutex mutex;
    std::map<std::type_index, std::map<std::string, ini::CachedValue, std::less<>>> byType;
    std::map<std::string, std::string> digestsByPath;
    ini::CachedValue* inProgress = nullptr;  ///< The innermost value that is being made.
    bool hasShared = false;                  ///< It has added to the process's cache.
};

void InputCache::Contents::note(const ini::NotedFile& file) {
    const std::filesystem::path absolute = resolveInputPath({}, file.path);
    if (digestsByPath.try_emplace(absolute.lexically_normal(), file.digest).first->second != file.digest) {
        ini::fail("'{}' has changed since this run first read it", ini::excerpt(file.path));
    }
    dependOn(file);
}

InputCache::InputCache() : contents_(std::make_unique<Contents>()), id_(++Contents::count) {}

InputCache::~InputCache() {
    if (contents_->hasShared) ini::ProcessCache::get().trim(id_);
}

std::shared_ptr<const void> InputCache::find(const std::type_info& type, std::string_view key,
                                             const std::function<std::shared_ptr<const void>()>& make) {
    const std::lock_guard lock{contents_->mutex};
    auto& byKey = contents_->byType[type];
    auto place = byKey.find(key);
    if (place == byKey.end()) {
        ini::CachedValue made;
        ini::CachedValue* const outer = std::exchange(contents_->inProgress, &made);
        try {
            made.value = make();
        } catch (...) {
            contents_->inProgress = outer;
            throw;
        }
        contents_->inProgress = outer;
        place = byKey.emplace(key, std::move(made)).first;
    }
    for (const ini::NotedFile& file : place->second.files) contents_->dependOn(file);
    return place->second.value;
}

std::shared_ptr<const void> InputCache::findShared(Maker maker, const std::string& key) {
    const ini::ProcessCache::Key sharedKey{std::bit_cast<std::uintptr_t>(maker), key};
    if (const auto known = ini::ProcessCache::get().find(sharedKey, id_)) {
        for (const ini::NotedFile& file : known->files) contents_->note(file);
        return known->value;
    }
    std::shared_ptr<const void> value = maker(*this, key);
    ini::ProcessCache::get().add(sharedKey, {value, contents_->inProgress->files}, id_);
    contents_->hasShared = true;
    return value;
}

std::string InputCache::takeMisses() { return ini::ProcessCache::get().takeMisses(); }

void InputCache::preload(std::string_view misses) {
    if (misses.empty()) return;
    InputCache cache;
    for (const ini::ProcessCache::Key& key : ini::ProcessCache::get().chooseToPreload(misses)) {
        const auto make = [&] { return cache.findShared(std::bit_cast<Maker>(key.maker), key.text); };
        try {
            cache.find(typeid(Maker), std::to_string(key.maker) + ' ' + key.text, make);
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a run that needs the value reports it
        }
    }
    takeMisses();
}

std::string formatChecksum(std::string_view bytes) {
    boost::crc_optimal<64, 0x42F0E1EBA9EA3693> checksum;
    checksum.process_bytes(bytes.data(), bytes.size());
    return fmt::format("{:016x}", checksum.checksum());
}

void InputCache::noteFile(const std::string& path, std::string_view contents) {
    const std::lock_guard lock{contents_->mutex};
    const std::optional<ini::FileVersion> version = ini::FileVersion::find(path);
    // The file has been read since the value was begun.
    const bool isSettled =
        version && contents_->inProgress != nullptr && version->isOlderThan(contents_->inProgress->begun);
    contents_->note({path, formatChecksum(contents), version, isSettled});
}

namespace {

constexpr std::size_t mostDigestedMebibytes = 256;

std::string readDigest(InputCache& cache, const std::string& path) {
    cache.noteFile(path, readInputFile(path, "file", mostDigestedMebibytes));
    // While a study preloads, the cache has noted other files too.
    const std::string normal = std::filesystem::path{resolveInputPath({}, path)}.lexically_normal();
    const std::vector<InputFile> files = cache.listFiles();
    return std::ranges::find(files, normal, &InputFile::path)->digest;
}

}  // namespace

std::optional<std::string> InputCache::findDigest(const std::string& path) try {
    const std::optional<ini::FileVersion> version = ini::FileVersion::find(path);
    if (!version) return std::nullopt;
    if (version->size <= mostDigestedMebibytes * ini::limits::mebibyte) {
        return *InputCache{}.getShared<std::string, readDigest>(path);
    }
    // Reading such a file would take seconds, so its size and the time of its last write stand for its bytes.
    return formatChecksum(fmt::format("{} {}", version->size, version->written.count()));
} catch (const Error&) {
    return std::nullopt;
}

std::vector<InputFile> InputCache::listFiles() const {
    const std::lock_guard lock{contents_->mutex};
    std::vector<InputFile> files;
    files.reserve(contents_->digestsByPath.size());
    for (const auto& [path, digest] : contents_->digestsByPath) files.push_back({path, digest});
    return files;
}

std::string readInputFile(const std::string& path, std::string_view kind, std::size_t mostMebibytes) {
    const auto throwUnreadable = [&] {
        const std::string reason = std::strerror(errno);
        ini::fail("cannot read the {} '{}': {}", kind, ini::excerpt(path), reason);
    };
    const auto close = [](std::FILE* open) { std::fclose(open); };
    const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rbe"), close};
    if (!file) throwUnreadable();
    std::string text;
    std::array<char, 16384> block{};
    while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
        if (text.size() + size > mostMebibytes * ini::limits::mebibyte) {
            ini::fail("the {} '{}' is larger than the limit of {} MiB", kind, ini::excerpt(path), mostMebibytes);
        }
        text.append(block.data(), size);
    }
    if (std::ferror(file.get()) != 0) throwUnreadable();
    return text;
}

std::string resolveInputPath(std::string_view iniFile, std::string_view path) {
    if (path.empty()) return {};
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(ini::resolveBeside(iniFile, path), error);
    if (error) ini::fail("cannot find the folder of '{}': {}", ini::excerpt(path), error.message());
    return absolute.string();
}

}  // namespace tickwork
