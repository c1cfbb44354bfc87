#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace tickwork {

template <class T>
class Reader;

namespace detail {

/// Carries values out of a simulation, to any thread.
template <class T>
struct Mailbox {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<T> values;
    std::size_t taken = 0;  ///< The values before this one have been read.
    bool isClosed = false;
};

/// The writing end. Its destruction closes the mailbox and wakes the readers.
template <class T>
class MailboxWriter {
public:
    MailboxWriter() = default;
    explicit MailboxWriter(const Reader<T>& reader) : mailbox_(reader.mailbox_) {}
    MailboxWriter(MailboxWriter&&) noexcept = default;
    MailboxWriter& operator=(MailboxWriter&&) = delete;
    ~MailboxWriter() { close(); }

    /// Drops the value if no reader is left.
    void write(T value) {
        change([&](Mailbox<T>& mailbox) { mailbox.values.push_back(std::move(value)); });
    }
    void close() {
        change([](Mailbox<T>& mailbox) { mailbox.isClosed = true; });
    }

private:
    void change(const auto& action) {
        if (const auto mailbox = mailbox_.lock()) {
            const std::lock_guard lock{mailbox->mutex};
            action(*mailbox);
            mailbox->changed.notify_all();
        }
    }

    std::weak_ptr<Mailbox<T>> mailbox_;
};

}  // namespace detail

/// Reads values that a simulation gives out, in order and each once, on any thread. It may outlive the simulation.
template <class T>
class Reader {
public:
    /// Gives the next value, or nothing if none is there now.
    std::optional<T> tryRead() const {
        return readAfter([](auto& /*lock*/, const auto& /*isReady*/) {});
    }
    /// Waits for a value, and gives nothing if none can come any more. Another thread must run the simulation.
    std::optional<T> read() const {
        return readAfter([this](auto& lock, const auto& isReady) { mailbox_->changed.wait(lock, isReady); });
    }
    /// As read(), but gives up after this much wall time.
    std::optional<T> readFor(std::chrono::nanoseconds timeout) const {
        // A longer timeout could overflow the deadline.
        if (timeout > std::chrono::years{100}) return read();
        return readAfter([&](auto& lock, const auto& isReady) { mailbox_->changed.wait_for(lock, timeout, isReady); });
    }
    /// The values that are there now.
    std::vector<T> readAll() const {
        std::vector<T> values;
        while (auto value = tryRead()) values.push_back(std::move(*value));
        return values;
    }

private:
    friend class detail::MailboxWriter<T>;

    std::optional<T> readAfter(const auto& wait) const {
        detail::Mailbox<T>& box = *mailbox_;
        std::unique_lock lock{box.mutex};
        wait(lock, [&box] { return box.taken < box.values.size() || box.isClosed; });
        if (box.taken == box.values.size()) return std::nullopt;
        std::optional<T> value{std::in_place, std::move(box.values[box.taken++])};
        if (box.taken * 2 >= box.values.size()) {
            const auto unread = box.values.begin() + static_cast<std::ptrdiff_t>(std::exchange(box.taken, 0));
            box.values = std::vector<T>(std::make_move_iterator(unread), std::make_move_iterator(box.values.end()));
        }
        return value;
    }

    std::shared_ptr<detail::Mailbox<T>> mailbox_ = std::make_shared<detail::Mailbox<T>>();
};

/// Gives the reply to a scheduled query, once.
template <class Reply>
using ReplyReader = Reader<Reply>;

}  // namespace tickwork
