#include <tickwork/core/processor.h>

#include "parallel/transport.h"

#include <array>
#include <atomic>
#include <thread>

namespace tickwork::parallel {
namespace {

/// Where one thread publishes. The others read its reports in place: it comes back to one of the two only after the
/// next exchange, which they join when they are done with it.
struct NoticeBoard {
    static constexpr std::uint32_t abandoned = 1;
    static constexpr std::uint32_t exchangeStep = 2;

    /// Twice the number of exchanges, wrapping round, plus `abandoned`.
    alignas(64) std::atomic<std::uint32_t> edition = 0;
    std::array<WindowReport, 2> reports;
};

class ThreadTransport final : public Transport {
public:
    ThreadTransport(std::shared_ptr<std::vector<NoticeBoard>> boards, int index)
        : boards_(std::move(boards)),
          own_((*boards_)[index]),
          reports_(boards_->size()),
          spins_(static_cast<int>(boards_->size()) <= cpu::countUsableCores() ? 20'000 : 0) {
        for (WindowReport& report : own_.reports) report.lettersTo.resize(boards_->size());
    }

    WindowReport& getDraft() override { return own_.reports[side_]; }

    std::span<WindowReport* const> exchange() override {
        const std::uint32_t previous = std::exchange(edition_, edition_ + NoticeBoard::exchangeStep);
        publish(edition_);
        for (std::size_t index = 0; index < reports_.size(); ++index) {
            NoticeBoard& board = (*boards_)[index];
            if (awaitChange(board.edition, previous) == (previous | NoticeBoard::abandoned)) return {};
            reports_[index] = &board.reports[side_];
        }
        side_ ^= 1;
        return reports_;
    }

    void abandon() noexcept override { publish(edition_ | NoticeBoard::abandoned); }

private:
    void publish(std::uint32_t edition) {
        own_.edition = edition;
        own_.edition.notify_all();
    }

    /// Windows can be microseconds long, so this spins first, unless that would keep a partition from its core.
    std::uint32_t awaitChange(const std::atomic<std::uint32_t>& edition, std::uint32_t previous) {
        if (edition == previous) {
            const auto start = std::chrono::steady_clock::now();
            for (int spin = 0; spin < spins_ && edition == previous; ++spin) cpu::relax();
            // Even a wait that returns at once writes to memory that all threads share.
            if (edition == previous) edition.wait(previous);
            timeWaited_ += std::chrono::steady_clock::now() - start;
        }
        return edition;
    }

    std::shared_ptr<std::vector<NoticeBoard>> boards_;
    NoticeBoard& own_;
    std::vector<WindowReport*> reports_;
    int spins_;
    std::uint32_t edition_ = 0;
    unsigned side_ = 0;
};

}  // namespace

std::vector<std::unique_ptr<Transport>> makeThreadTransports(int count) {
    const auto boards = std::make_shared<std::vector<NoticeBoard>>(count);
    std::vector<std::unique_ptr<Transport>> transports;
    transports.reserve(count);
    for (int index = 0; index < count; ++index) transports.push_back(std::make_unique<ThreadTransport>(boards, index));
    return transports;
}

}  // namespace tickwork::parallel
