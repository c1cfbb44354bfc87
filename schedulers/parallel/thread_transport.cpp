#include <tickwork/extension/processor.h>

#include "parallel/transport.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>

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
    /// Not std::atomic::wait, which yields before it sleeps, and on a busy machine loses a time slice each time.
    alignas(64) std::atomic<int> sleepers = 0;
    std::mutex mutex;
    std::condition_variable changed;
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
            if (awaitChange(board, previous) == (previous | NoticeBoard::abandoned)) return {};
            reports_[index] = &board.reports[side_];
        }
        side_ ^= 1;
        return reports_;
    }

    void abandon() noexcept override { publish(edition_ | NoticeBoard::abandoned); }

private:
    void publish(std::uint32_t edition) {
        own_.edition = edition;
        if (own_.sleepers == 0) return;
        // Whoever has seen the old edition is asleep once the mutex is free.
        { const std::lock_guard lock{own_.mutex}; }
        own_.changed.notify_all();
    }

    /// Windows can be microseconds long, so this spins first, unless that would keep a partition from its core.
    std::uint32_t awaitChange(NoticeBoard& board, std::uint32_t previous) {
        const std::atomic<std::uint32_t>& edition = board.edition;
        if (edition == previous) {
            const auto start = std::chrono::steady_clock::now();
            // On a busy machine, spinning keeps the awaited thread from running. Then it is only tried now and again.
            if (vainSpins_ < 4 || vainSpins_ % 64 == 0) {
                for (int spin = 0; spin < spins_ && edition == previous; ++spin) cpu::relax();
                if (edition != previous) vainSpins_ = 0;
            }
            if (edition == previous) {
                ++vainSpins_;
                ++board.sleepers;
                std::unique_lock lock{board.mutex};
                board.changed.wait(lock, [&] { return edition != previous; });
                --board.sleepers;
            }
            timeWaited_ += std::chrono::steady_clock::now() - start;
        }
        return edition;
    }

    std::shared_ptr<std::vector<NoticeBoard>> boards_;
    NoticeBoard& own_;
    std::vector<WindowReport*> reports_;
    int spins_;
    unsigned vainSpins_ = 0;  ///< Waits that ended asleep, since one last ended in a spin.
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
