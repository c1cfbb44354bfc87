#include "package.h"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>
#include <zip.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

namespace tickwork::fmi {
namespace {

constexpr std::uint64_t mostEntries = 200'000;
constexpr std::uint64_t mostUnpackedGibibytes = 4;
constexpr std::uint64_t mostDescriptionMebibytes = 256;

/// A zip archive in memory, whose entries have been checked against the limits and for paths that lead out of it.
class Archive {
public:
    struct File {
        std::string name;
        std::uint64_t index;
        std::uint64_t size;
    };

    explicit Archive(std::string_view bytes) {
        open(bytes);
        const auto count = static_cast<std::uint64_t>(zip_get_num_entries(zip_.get(), 0));
        if (count > mostEntries) throw Error(fmt::format("it has more files than the limit of {}", mostEntries));
        std::uint64_t room = mostUnpackedGibibytes << 30;
        for (std::uint64_t index = 0; index < count; ++index) {
            zip_stat_t entry;
            if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) throwDamaged(zip_strerror(zip_.get()));
            if (entry.size > room)
                throw Error(fmt::format("its unpacked size is past the limit of {} GiB", mostUnpackedGibibytes));
            room -= entry.size;
            // Some tools on Windows write their own separator.
            std::string name = entry.name;
            std::ranges::replace(name, '\\', '/');
            const std::filesystem::path path{name};
            if (path.is_absolute() || std::find(path.begin(), path.end(), "..") != path.end())
                throw Error(fmt::format("the path '{}' leads out of the archive", entry.name));
            files.push_back({path.lexically_normal(), index, entry.size});
        }
    }

    const File* find(std::string_view name) const {
        const auto found = std::ranges::find(files, name, &File::name);
        return found != files.end() ? &*found : nullptr;
    }

    /// Hands `take` the content, piece by piece.
    void read(const File& file, const auto& take) const {
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream{zip_fopen_index(zip_.get(), file.index, 0),
                                                                        zip_fclose};
        if (!stream) throwDamaged(fmt::format("{}: {}", file.name, zip_strerror(zip_.get())));
        std::string piece(std::min<std::uint64_t>(file.size + 1, 1 << 18), '\0');
        for (std::uint64_t total = 0;;) {
            const zip_int64_t length = zip_fread(stream.get(), piece.data(), piece.size());
            if (length < 0) throwDamaged(fmt::format("{}: {}", file.name, zip_file_strerror(stream.get())));
            if (length == 0) return;
            total += length;
            if (total > file.size) throwDamaged(fmt::format("{} is larger than its stated size", file.name));
            take(std::string_view{piece}.substr(0, length));
        }
    }

    /// A symbolic link becomes a plain file, so nothing can be written through it.
    void unpack(const File& file, const std::filesystem::path& folder) const {
        const std::filesystem::path path = folder / file.name;
        std::error_code error;
        std::filesystem::create_directories(path.parent_path(), error);
        if (!path.has_filename()) return;
        std::ofstream out{path, std::ios::binary};
        read(file, [&](std::string_view piece) { out << piece; });
        out.close();
        if (!out) throw Error(fmt::format("'{}' cannot be written: {}", path.native(), std::strerror(errno)));
        // An FMU may start a program that it has brought along.
        std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
    }

    std::vector<File> files;

private:
    [[noreturn]] static void throwDamaged(std::string_view cause) {
        throw Error(fmt::format("it is damaged, or no zip archive ({})", cause));
    }

    void open(std::string_view bytes) {
        if (bytes.empty()) throwDamaged("the file is empty");
        zip_error_t error;
        zip_error_init(&error);
        zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
        if (source != nullptr) zip_.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
        const std::string cause = zip_error_strerror(&error);
        zip_error_fini(&error);
        if (zip_) return;
        zip_source_free(source);
        throwDamaged(cause);
    }

    std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

Description readDescription(const Archive& archive) {
    const Archive::File* file = archive.find("modelDescription.xml");
    if (file == nullptr) throw Error("it has no modelDescription.xml at the top of the archive");
    if (file->size > mostDescriptionMebibytes << 20)
        throw Error(
            fmt::format("the size of modelDescription.xml is past the limit of {} MiB", mostDescriptionMebibytes));
    std::string xml;
    archive.read(*file, [&](std::string_view piece) { xml += piece; });
    return Description::parse(xml);
}

std::string listPlatforms(const Archive& archive) {
    constexpr std::string_view prefix = "binaries/";
    std::set<std::string> platforms;
    for (const Archive::File& file : archive.files) {
        const std::size_t end = file.name.find('/', prefix.size());
        if (file.name.starts_with(prefix) && end != std::string::npos && !file.name.ends_with('/'))
            platforms.insert(file.name.substr(prefix.size(), end - prefix.size()));
    }
    return platforms.empty() ? "none" : fmt::format("{}", fmt::join(platforms, ", "));
}

}  // namespace

Package::Package(std::string_view archive) {
    const Archive contents{archive};
    description_ = readDescription(contents);
    const std::string platform =
        description_.version == 2 ? "binaries/linux64/" : "binaries/" TICKWORK_FMI_PLATFORM "/";
    const std::string binary = platform + description_.identifier + ".so";
    if (contents.find(binary) == nullptr) {
        throw Error(fmt::format("it has no binary for this platform, which would be {}; its platforms are: {}", binary,
                                listPlatforms(contents)));
    }
    std::filesystem::create_directory(getResources());
    for (const Archive::File& file : contents.files) {
        if (file.name.starts_with(platform) || file.name.starts_with("resources/") ||
            file.name == "modelDescription.xml")
            contents.unpack(file, folder_.getPath());
    }
    void* library = ::dlopen((folder_.getPath() / binary).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw Error(fmt::format("its binary cannot be loaded: {}", ::dlerror()));
    library_.reset(library, ::dlclose);
}

void* Package::findFunction(const std::string& name) const { return ::dlsym(library_.get(), name.c_str()); }

}  // namespace tickwork::fmi
