#pragma once

#include <tickwork/model/time.h>

#include <functional>
#include <optional>
#include <string>

namespace tickwork::devices {

/// The rule by which a stream of bytes is cut into messages. ConnectingDevice has a parameter for each member.
struct Framing {
    /// Gets a message, and the number of bytes that have arrived behind it.
    using Consumer = std::function<void(std::string message, std::size_t bytesBehind)>;

    /// Throws if the members contradict each other.
    void check() const;
    /// False if bytes are passed on as they are read.
    bool isSet() const { return !delimiter.empty() || isBySize() || idleGap > Duration{}; }

    /// Adds bytes to a connection's unfinished message, and gives out the messages that are complete. It returns a
    /// warning if it has dropped bytes, and otherwise nothing.
    std::string cut(std::string& unfinished, std::string bytes, const Consumer& give) const;
    /// For an idle gap or the end of a connection: gives out the unfinished message. If its size shows that it is
    /// incomplete, it is dropped, and a warning is returned.
    std::string flush(std::string& unfinished, const Consumer& give) const;

    std::string delimiter;
    std::int64_t frameSize = 0;
    std::int64_t lengthOffset = 0;
    std::int64_t lengthSize = 0;
    std::int64_t lengthAdjustment = 0;
    std::string lengthByteOrder;
    Duration idleGap;

private:
    bool isBySize() const { return frameSize > 0 || lengthSize > 0; }
    /// The size of the message that starts these bytes, which is below 1 if its length field is impossible. Nothing if
    /// more bytes must arrive to tell. The first `searched` bytes are known to start no delimiter.
    std::optional<std::int64_t> measure(std::string_view bytes, std::size_t searched) const;
};

}  // namespace tickwork::devices
