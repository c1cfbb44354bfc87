#pragma once

#include <tickwork/extension/descriptor.h>

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickwork::os {

[[noreturn]] void throwClosedWhileWatched(int descriptor);

/// A descriptor that somebody else owns, used without blocking and left as it was found.
///
/// Not blocking is a property of the open file, which a standard stream shares with the others, the shell and the next
/// command. So a terminal gets an open file of its own, and another such stream is changed only while it is in use.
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
    enum class Fate : std::uint8_t {
        Sent,
        SentAfterLoss,  ///< An earlier datagram found nobody.
        Blocked,
        Unheard,
    };

    /// Lasts while the descriptor is read or written. It is an Error if that has been closed.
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
    /// Drops from the bytes what was sent. Raises no SIGPIPE.
    Fate write(std::string_view& bytes);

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
