#include <tickwork/extension/processor.h>

#include "parallel/transport.h"

#include <sched.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace tickwork::parallel {
namespace {

using Clock = std::chrono::steady_clock;

struct Notice {
    alignas(64) WindowStatus status;
    alignas(64) std::vector<PostOffice::Letters> lettersTo;  ///< By partition.
    std::string announcement;
};

/// Where one thread publishes its status for a meeting. It uses two notices in turn, and the others read them in place.
/// A notice is reused only after the next meeting, which the others join once they have read it.
struct NoticeBoard {
    static constexpr std::uint32_t abandoned = 1;
    static constexpr std::uint32_t meetingStep = 2;

    /// Twice the number of meetings, wrapping round, plus `abandoned`.
    alignas(64) std::atomic<std::uint32_t> edition = 0;
    std::atomic<int> core = -1;  ///< Where the thread ran when it last published.
    std::array<Notice, 2> notices;
    alignas(64) std::atomic<int> sleepers = 0;
    std::mutex mutex;
    std::condition_variable changed;
};

class ThreadTransport final : public Transport {
public:
    ThreadTransport(std::shared_ptr<std::vector<NoticeBoard>> boards, int index)
        : boards_(std::move(boards)),
          own_((*boards_)[index]),
          hasOwnCore_(std::ssize(*boards_) <= cpu::countUsableCores()) {
        for (Notice& notice : own_.notices) notice.lettersTo.resize(boards_->size());
    }

    WindowStatus meet(PostOffice& post, const WindowStatus& own, std::string& announcement) override {
        Notice& written = own_.notices[side_];
        written.status = own;
        for (int other = 0; other < std::ssize(*boards_); ++other) written.lettersTo[other] = post.getLettersTo(other);
        if (own.has(WindowStatus::HasEnded)) written.announcement = announcement;
        const std::uint32_t previous = std::exchange(edition_, edition_ + NoticeBoard::meetingStep);
        publish(edition_);

        WindowStatus all = own;
        for (NoticeBoard& board : *boards_) {
            if (&board == &own_) continue;
            if (awaitChange(board, previous) == (previous | NoticeBoard::abandoned))
                return {.flags = WindowStatus::HasLeft};
            const Notice& notice = board.notices[side_];
            all.include(notice.status);
            if (notice.status.has(WindowStatus::HasEnded)) announcement = notice.announcement;
            post.receive(notice.lettersTo[&own_ - boards_->data()]);
        }
        side_ ^= 1;
        return all;
    }

    void abandon() noexcept override { publish(edition_ | NoticeBoard::abandoned); }

private:
    void publish(std::uint32_t edition) {
        own_.core.store(sched_getcpu(), std::memory_order_relaxed);
        own_.edition = edition;
        if (own_.sleepers == 0) return;
        // Whoever has seen the old edition is asleep once the mutex is free.
        { const std::lock_guard lock{own_.mutex}; }
        own_.changed.notify_all();
    }

    /// Windows can be microseconds long, so this spins first, unless that would keep a partition from its core.
    [[gnu::noinline]] std::uint32_t awaitChange(NoticeBoard& board, std::uint32_t previous) {
        const std::atomic<std::uint32_t>& edition = board.edition;
        if (edition != previous) return edition;
        const Clock::time_point start = Clock::now();
        if (board.core.load(std::memory_order_relaxed) == own_.core.load(std::memory_order_relaxed)) {
            // It needs this very core, and handing that over is cheaper than a sleep.
            for (int turn = 0; turn < 2 && edition == previous; ++turn) std::this_thread::yield();
        } else if (hasOwnCore_ && (failedSpins_ < 4 || failedSpins_ % 256 == 0)) {
            // Where spins have been in vain, the awaited thread is probably waiting for a core. One is tried now and
            // again.
            constexpr std::chrono::microseconds longestSpin{100};
            for (int spin = 1; edition == previous && (spin % 64 != 0 || Clock::now() - start < longestSpin); ++spin)
                cpu::relax();
            if (edition != previous) failedSpins_ = 0;
        }
        if (edition == previous) {
            ++failedSpins_;
            ++board.sleepers;
            std::unique_lock lock{board.mutex};
            board.changed.wait(lock, [&] { return edition != previous; });
            --board.sleepers;
        }
        timeWaited_ += Clock::now() - start;
        return edition;
    }

    std::shared_ptr<std::vector<NoticeBoard>> boards_;
    NoticeBoard& own_;
    bool hasOwnCore_;
    unsigned failedSpins_ = 0;  ///< Waits that ended asleep, since one last ended in a spin.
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
