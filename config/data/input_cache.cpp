#include <tickwork/config/input_cache.h>

#include "ini_limits.h"
#include "reader/reader.h"
#include "text.h"

#include <array>
#include <atomic>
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

    std::recursive_mutex mutex;
    std::map<std::type_index, std::map<std::string, std::shared_ptr<const void>, std::less<>>> byType;
    std::map<std::string, std::string> digestsByPath;
};

InputCache::InputCache() : contents_(std::make_unique<Contents>()), id_(++Contents::count) {}

InputCache::~InputCache() = default;

std::shared_ptr<const void> InputCache::find(const std::type_info& type, std::string_view key,
                                             const std::function<std::shared_ptr<const void>()>& make) {
    const std::lock_guard lock{contents_->mutex};
    auto& byKey = contents_->byType[type];
    if (const auto place = byKey.find(key); place != byKey.end()) return place->second;
    return byKey.emplace(key, make()).first->second;
}

std::string formatChecksum(std::string_view bytes) {
    boost::crc_optimal<64, 0x42F0E1EBA9EA3693> checksum;
    checksum.process_bytes(bytes.data(), bytes.size());
    return fmt::format("{:016x}", checksum.checksum());
}

void InputCache::noteFile(const std::string& path, std::string_view contents) {
    const std::lock_guard lock{contents_->mutex};
    const std::string digest = formatChecksum(contents);
    const std::filesystem::path absolute = resolveInputPath({}, path);
    if (contents_->digestsByPath.try_emplace(absolute.lexically_normal(), digest).first->second != digest) {
        ini::fail("'{}' has changed since this run first read it", ini::excerpt(path));
    }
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
