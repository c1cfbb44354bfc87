#pragma once

#include <tickwork/extension/descriptor.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What the runner asks of Linux for its files, its output and its signals. Failures are thrown as Errors.
namespace tickwork::os {

[[noreturn]] void failTo(std::string_view purpose, int error);

/// Repeats a call that a signal has interrupted, and throws if it fails.
auto attemptTo(std::string_view purpose, const auto& call) {
    for (;;) {
        if (const auto result = call(); result >= 0) return result;
        if (errno != EINTR) failTo(purpose, errno);
    }
}

/// Installs a handler, unless the signal is ignored or has one. `flags` are those of sigaction.
void handleIfDefault(int signal, void (*handler)(int), int flags);

/// How many more files the process may open. Raises its own limit as far as it can if that is less than `wanted`.
std::size_t reserveDescriptors(std::size_t wanted);

/// An open file, pipe or terminal.
class File : public Descriptor {
public:
    static File createInMemory();
    /// Has no name, so nothing is left behind. Writes go to its end.
    static File createTemporary();
    /// The end to read from, and the end to write to.
    static std::pair<File, File> createPipe();
    static File duplicate(std::FILE* stream);

    /// Takes over the descriptor.
    explicit File(int descriptor) : Descriptor(descriptor, "open") {}

    int getDescriptor() const { return get(); }
    std::size_t getSize() const;
    void write(std::string_view bytes) const;
    /// These two work at the start of the file, whatever was done before.
    void writeStart(std::string_view bytes) const;
    std::string readStart(std::size_t size) const;
    /// Appends what one read gives. False at the end.
    bool readSome(std::string& bytes) const;
    /// Hands over a range of the file piece by piece, and gives its disk space back.
    void consume(std::size_t begin, std::size_t end, const std::function<void(std::string_view)>& take) const;
};

/// While it exists, what is written to a standard stream goes to a file.
class Redirection {
public:
    Redirection(std::FILE* stream, int descriptor);
    Redirection(const Redirection&) = delete;
    Redirection& operator=(const Redirection&) = delete;
    ~Redirection();

private:
    std::FILE* stream_;
    File original_;
};

void sendErrorsToOutput();
/// True if standard output and standard error lead to the same place, where their order matters.
bool doErrorsGoToOutput();
/// The columns of the terminal, or nothing if the stream is none or cannot move its cursor.
std::optional<std::size_t> getTerminalWidth(std::FILE* stream);
/// Empties the buffers of C's and C++'s standard output.
void flushOutput();

/// Waits for input or its end on any of the files, a signal or the timeout. Tells which files can be read.
std::vector<bool> waitForInput(std::span<const File* const> files, std::chrono::milliseconds timeout);

}  // namespace tickwork::os
