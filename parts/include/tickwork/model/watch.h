#pragma once

#include <tickwork/model/module.h>

#include <functional>
#include <list>
#include <span>
#include <string_view>

namespace tickwork {

class OutsideInput;

namespace devices {
class WatchList;
}

struct WatchOptions {
    bool isQuiet = false;  ///< For a module that tells the model itself: a peer that leaves is no warning.
};

/// Calls a handler when a descriptor can be read, or has been closed by its peer.
///
/// The call is not an event. It only reads, and hands what it read to the model with `inject`, so that a recording
/// holds all outside input; in a recorded run, any other change to the model is an error. In a replay a watch neither
/// fires nor writes.
///
/// - The handler is also called while the run lags. What it injects runs at the current time, which follows the wall
///   clock during a wait, but never passes the first pending event.
/// - In a recorded run, the handler may inject, use a handle, write, start and stop watches, log, and end the run. The
///   kernel cannot see a change to the module's own data. If such a change alters the run, the replay fails.
/// - Idle descriptors cost nothing, and one descriptor may have several watches. After 16 calls at one instant, further
///   input stays with the operating system until the events of that instant have run.
/// - Closing the descriptor before stop() is an error. If it is standard input, the other standard streams and the next
///   command never see it non-blocking.
/// - A real-time run waits for the next peer of a pty, but not for that of a named pipe. At the end of the run, peers
///   that keep reading get up to 3 s for the bytes that wait.
class Watch {
public:
    /// How many bytes may wait for a slow peer. One more is an error.
    static constexpr std::size_t mostUnsentBytes = std::size_t{64} << 20;

    /// The handler is a member function of the owner, or a lambda. It may destroy the watch.
    template <class Owner, class Function>
    Watch(Owner* owner, Function handler, WatchOptions options = {})
        : owner_(owner), handler_(bind(owner, handler)), isQuiet_(options.isQuiet) {}
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { stop(); }

    Module* getOwner() const { return owner_; }

    /// Makes the descriptor non-blocking until stop(). It stays the module's to close, after that. Once the peer has
    /// closed and the handler has read all that there was, the watch stops reading and logs a warning. On the master of
    /// a pty and on a named pipe it goes on when the next peer writes.
    void start(int descriptor);
    /// Bytes that the peer has not taken yet are dropped, unless the run is over: the peer then gets a moment for them.
    void stop();
    /// True while input is expected.
    bool isActive() const { return state_ == State::Reading || state_ == State::ExpectingPeer; }

    /// Sends in order, without blocking the loop; each call is one datagram on a datagram socket. What is written
    /// to a peer that has closed, or after stop(), is dropped with a warning. A recording keeps the bytes.
    void write(std::string_view bytes);
    void write(std::span<const std::byte> bytes) { write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}); }
    void write(std::span<const unsigned char> bytes) { write(std::as_bytes(bytes)); }

    // For a module that looks after its peers itself, and records its output with OutsideInput::noteOutput.

    /// As write(), but with no bound and no record. False if nobody is listening.
    bool tryWrite(std::string_view bytes);
    /// How many bytes wait for the peer.
    std::size_t getBacklog() const { return unsentBytes_; }
    /// True once no event will run any more, so that waiting for a peer holds up nothing.
    bool isRunOver() const;
    /// Gives the peer the moment that stop() would. True if no bytes wait after that.
    bool drain();
    /// Has the handler called once more, when no bytes wait and the descriptor takes more, or has failed. That is
    /// also how a non-blocking `connect` ends.
    void callWhenWritable();
    /// Logs a warning as the owner's, in express mode too.
    void warn(std::string_view text) const;

private:
    friend class devices::WatchList;

    enum class State : std::uint8_t {
        Unused,
        Reading,
        ExpectingPeer,  ///< The peer has left, and is expected back.
        OpenToPeer,     ///< The peer has left. Another may come, but that is no reason for a run to wait.
        Ended,
        Stopped,
    };

    template <class Owner, class Function>
    static std::function<void()> bind(Owner* owner, Function handler) {
        if constexpr (std::is_member_function_pointer_v<Function>) {
            static_assert(std::is_invocable_v<Function, Owner&>, "the handler of a Watch takes no arguments");
            return bind(owner, [owner, handler] { return (owner->*handler)(); });
        } else if constexpr (requires { owner->spawn(handler()); }) {
            return [owner, handler] { owner->spawn(handler()); };
        } else {
            static_assert(std::is_invocable_v<Function>, "the handler of a Watch takes no arguments");
            return handler;
        }
    }
    OutsideInput& getInput() const;
    devices::WatchList& getList() const;
    /// Sends what the descriptor takes now.
    void flush();
    void noteLoss();

    Module* owner_;
    std::function<void()> handler_;
    int descriptor_ = -1;
    State state_ = State::Unused;
    bool isQuiet_;
    bool hasWarnedOfLoss_ = false;
    bool awaitsWritable_ = false;
    std::list<std::string> unsent_;
    std::size_t sentOfFirst_ = 0;
    std::size_t unsentBytes_ = 0;
};

}  // namespace tickwork
