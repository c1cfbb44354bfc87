#include "result_writer.h"

namespace tickwork::detail {

void ResultWriter::open() {
    if (!file_) file_.emplace(path_, os::PendingFile::Streams::Allowed, location_).append(start_);
}

void ResultWriter::add(std::string_view text) {
    constexpr std::size_t flushAt = 64 << 10;
    buffer_ += text;
    if (buffer_.size() >= flushAt) flush();
}

void ResultWriter::flush() {
    if (!failure_ && !buffer_.empty()) {
        try {
            open();
            file_->append(buffer_);
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }
    buffer_.clear();
}

}  // namespace tickwork::detail
