#pragma once

#include <tickwork/extension/descriptor.h>

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickwork::os {

[[noreturn]] void throwClosedWhileWatched(int descriptor);
/// True if a socket's error is the doing of the peer or the network, and no mistake of the caller's.
bool isNetworkTrouble(int error);

/// Reads and writes a descriptor without blocking. It does not own the descriptor, and leaves it as it was found.
///
/// O_NONBLOCK belongs to the open file, which a standard stream shares with the other two, the shell and the next
/// command. So a terminal is opened again, and any other standard stream has the flag only while it is in use.
class WatchedFile {
public:
    enum class Kind : std::uint8_t {
        Stored,
        Null,
        Stream,
        Packets,
        Datagram,
        Terminal,
        PtyMaster,
        Pipe,
        NamedPipe,
        Other
    };
    enum class WriteResult : std::uint8_t {
        Sent,
        SentAfterLoss,  ///< Sent, but nobody received an earlier datagram.
        Blocked,
        NoReader,
    };

    /// Keeps the descriptor non-blocking while it is read or written. A closed descriptor is an Error.
    class Use {
    public:
        explicit Use(WatchedFile& file);
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use();

    private:
        int toRestore_ = -1;
    };

    explicit WatchedFile(int descriptor);
    WatchedFile(const WatchedFile&) = delete;
    WatchedFile& operator=(const WatchedFile&) = delete;
    ~WatchedFile();

    Kind getKind() const { return kind_; }
    /// True if it makes no difference where one write ends and the next begins.
    bool isByteStream() const { return kind_ != Kind::Packets && kind_ != Kind::Datagram && kind_ != Kind::Other; }
    /// False if the descriptor has been closed.
    bool isIntact() const;
    /// True if a read would only find the end of the input, given what poll said about the descriptor.
    bool isAtEnd(short polled) const;
    /// Removes what was sent from the front of `bytes`. Raises no SIGPIPE.
    WriteResult write(std::string_view& bytes);

private:
    void reopenTerminal();
    /// Gives the count, or the negative error number.
    ssize_t writeOnce(std::string_view bytes);
    bool meansNobodyListens(int error) const;

    int descriptor_;
    dev_t device_;
    ino_t node_;
    Kind kind_;
    bool isShared_ = false;
    bool wasBlocking_ = false;
    std::optional<Descriptor> original_;  ///< The terminal's shared open file.
};

}  // namespace tickwork::os
