#pragma once

#include <tickwork/extension/descriptor.h>
#include <tickwork/model/watch.h>

#include <functional>
#include <optional>
#include <string>

namespace tickwork::devices {

/// Shows a recording or a replay what a device was given to send.
void noteDeviceOutput(const Module& device, std::string_view peer, std::string_view bytes);

/// An open connection or terminal, and its watch.
class Stream {
public:
    struct Reading {
        std::string bytes;
        std::optional<std::string> end;  ///< Why nothing more will come.
    };

    /// Takes over the descriptor. The handler may destroy this.
    Stream(Module& owner, int descriptor, auto handler)
        : descriptor_(descriptor, "open"), watch_(&owner, handler, {.isQuiet = true}) {
        watch_.start(descriptor);
    }
    ~Stream();

    int getDescriptor() const { return descriptor_.get(); }
    Watch& getWatch() { return watch_; }
    Reading read();
    /// False, and sends nothing, if more than `limit` bytes would then wait. One write may be larger.
    bool send(std::string_view bytes, std::int64_t limit);
    /// For a socket whose peer is too slow: warns, and has the handler called to read the end.
    void abort(std::string_view peer);

private:
    /// With a reset, the peer of a socket cannot take what it has got for the whole.
    void acknowledgeAtOnce() const;
    void resetConnection() const;

    os::Descriptor descriptor_;
    Watch watch_;
    bool isAborted_ = false;
};

/// Calls a function after some wall time, as a watch does: in no event, and not in a replay.
class WallTimer {
public:
    WallTimer(Module& owner, std::function<void()> action);

    /// Replaces an earlier start.
    void start(Duration delay);
    void cancel();
    /// As Watch::warn.
    void warn(std::string_view text) const { watch_.warn(text); }

private:
    void expire();

    std::function<void()> action_;
    os::Descriptor descriptor_;
    Watch watch_;
};

}  // namespace tickwork::devices
