#include "vector_history.h"

#include <tickwork/extension/descriptor.h>
#include <tickwork/model/encoding.h>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

namespace tickwork::detail {
namespace {

void encodeBatch(std::string& bytes, const VectorBatch& batch) {
    encode(bytes, batch);
    encode(bytes, batch.endTime);
}

}  // namespace

void VectorHistory::keepAllIn(std::string folder) {
    folder_ = std::move(folder);
    if (!hasBegun_) usesFile_ = true;
}

void VectorHistory::note(const VectorBatch& batch, bool staysInMemory) {
    if (!std::exchange(hasBegun_, true) && !staysInMemory) usesFile_ = true;
    if (!loss_.empty() || (staysInMemory && !usesFile_)) return;
    if (!usesFile_ || !isWanted_) {
        loss_ = fmt::format("samples of {}.{} left memory before any checkpoint was expected; set checkpoint-file",
                            batch.modulePath, batch.vector.name);
        return;
    }
    try {
        append(batch);
    } catch (const std::exception& error) {
        loss_ = fmt::format("the vector samples so far could not be kept: {}", error.what());
        file_.reset();
    }
}

void VectorHistory::append(const VectorBatch& batch) {
    if (!file_) {
        if (!folder_.empty()) std::filesystem::create_directories(folder_);
        const auto folder = folder_.empty() ? std::filesystem::temp_directory_path() : std::filesystem::path{folder_};
        std::string name = folder / ".tickwork-XXXXXX";
        const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
        if (descriptor < 0) os::throwCallFailed("mkostemp", errno);
        ::unlink(name.c_str());
        file_.reset(::fdopen(descriptor, "w"));
        if (!file_) throw std::bad_alloc{};
    }
    scratch_.clear();
    encodeBatch(scratch_, batch);
    if (std::fwrite(scratch_.data(), scratch_.size(), 1, file_.get()) != 1) os::throwCallFailed("write", errno);
}

void VectorHistory::read(const ResultData& inMemory, std::uint64_t offset,
                         const std::function<void(std::string_view)>& take) const {
    std::string bytes;
    if (!usesFile_) {
        for (const auto& [path, results] : inMemory.modules) {
            for (const VectorResult& vector : results.vectors) {
                encodeBatch(bytes = {}, {path, vector});
                take(bytes);
            }
        }
    }
    if (!file_) return;
    if (std::fflush(file_.get()) != 0) os::throwCallFailed("write", errno);
    bytes.resize(std::size_t{1} << 20);
    while (const ssize_t size =
               ::pread(::fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset))) {
        if (size < 0) os::throwCallFailed("read", errno);
        take({bytes.data(), static_cast<std::size_t>(size)});
        offset += static_cast<std::uint64_t>(size);
    }
}

void VectorHistory::forEachBatch(std::string_view bytes, const std::function<void(const VectorBatch&)>& take) {
    for (VectorBatch batch; !bytes.empty(); take(batch)) {
        decode(bytes, batch);
        decode(bytes, batch.endTime);
    }
}

}  // namespace tickwork::detail
