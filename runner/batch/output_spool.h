#pragma once

#include <array>
#include <cstdio>
#include <functional>
#include <optional>

#include "process.h"

namespace tickwork::detail {

/// Keeps a process's output on disk until the earlier runs have printed theirs. Whatever the process has flushed
/// survives its crash.
class OutputSpool {
public:
    /// An offset into the standard output, and one into the standard error.
    using Mark = std::array<std::size_t, 2>;

    /// While it exists, the calling process prints into the spool.
    class Capture {
    public:
        explicit Capture(const OutputSpool& spool)
            : output_(stdout, spool.output_.getDescriptor()),
              errors_(stderr, (spool.errors_ ? *spool.errors_ : spool.output_).getDescriptor()) {}

    private:
        os::Redirection output_;
        os::Redirection errors_;
    };

    /// Output and errors that go to one place share one file, which keeps their order.
    OutputSpool() {
        if (!os::doErrorsGoToOutput()) errors_.emplace(os::File::createTemporary());
    }

    Mark getEnd() const { return {output_.getSize(), errors_ ? errors_->getSize() : 0}; }

    /// Hands over what lies between the last mark taken and this one, with the stream that it was meant for.
    void takeUpTo(Mark end, const std::function<void(std::FILE*, std::string_view)>& take) {
        output_.consume(taken_[0], end[0], [&](std::string_view text) { take(stdout, text); });
        if (errors_) errors_->consume(taken_[1], end[1], [&](std::string_view text) { take(stderr, text); });
        taken_ = {std::max(taken_[0], end[0]), std::max(taken_[1], end[1])};
    }

private:
    os::File output_ = os::File::createTemporary();
    std::optional<os::File> errors_;
    Mark taken_{};
};

}  // namespace tickwork::detail
