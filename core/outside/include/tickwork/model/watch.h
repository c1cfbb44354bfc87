#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/model/module.h>

#include <list>
#include <span>
#include <string_view>

namespace tickwork {

namespace detail {
class WatchList;
}

/// Calls a handler when a descriptor can be read, or has been closed by its peer.
///
/// The call is not an event. It only reads, and hands what it read to the model with `inject`, so that a recording
/// holds all outside input. In a replay a watch neither fires nor writes.
class Watch : public detail::Part {
public:
    /// How many bytes may wait for a slow peer. One more is an error.
    static constexpr std::size_t mostUnsentBytes = std::size_t{64} << 20;

    template <class Owner, class Function>
    Watch(Owner* owner, Function handler)
        : Part(owner),
          handler_(handler),
          call_([](Watch& watch) { watch.handler_.call<Owner, Function>(watch.getOwner()); }) {
        static_assert(detail::HandlerFor<Function, Owner>, "the handler of a Watch takes no arguments");
    }
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { stop(); }

    /// Makes the descriptor non-blocking. It stays the module's to close, after stop(). Once the peer has closed and
    /// the handler has read all that there was, the watch stops by itself and logs a warning.
    void start(int descriptor);
    /// Bytes that the peer has not taken yet are dropped.
    void stop();
    bool isActive() const { return descriptor_ >= 0 && !hasPeerClosed_; }

    /// Sends in order, without blocking the loop; each call is one datagram on a datagram socket. What is written
    /// to a peer that has closed is dropped, with a warning.
    void write(std::string_view bytes);
    void write(std::span<const std::byte> bytes) { write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }
    void write(std::span<const unsigned char> bytes) { write(std::as_bytes(bytes)); }

private:
    friend class detail::WatchList;

    /// Sends what the descriptor takes now.
    void flush();
    /// True once the bytes are dealt with; otherwise drops from them what was sent.
    bool trySend(std::string_view& bytes);
    void warn(std::string_view text) const;

    detail::HandlerStorage handler_;
    void (*call_)(Watch&);
    int descriptor_ = -1;
    bool hasPeerClosed_ = false;
    bool hasWarnedOfLoss_ = false;
    std::list<std::string> unsent_;
    std::size_t sentOfFirst_ = 0;
    std::size_t unsentBytes_ = 0;
};

}  // namespace tickwork
