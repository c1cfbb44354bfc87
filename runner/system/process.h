#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What the runner asks of Linux for its libraries, its output and its worker processes. Failures are thrown as Errors.
namespace tickwork::os {

/// Loads a shared library for good. Gives the reason if that fails.
std::optional<std::string> loadLibrary(const std::string& path);

/// An open file, pipe or terminal.
class File {
public:
    /// Empties the file, and makes its folder if need be.
    static File create(const std::string& path);
    /// Has no name, so nothing is left behind. Writes go to its end.
    static File createTemporary();
    /// The end to read from, and the end to write to.
    static std::pair<File, File> createPipe();
    static File duplicate(std::FILE* stream);

    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&&) = delete;
    ~File();

    int getDescriptor() const { return descriptor_; }
    std::size_t getSize() const;
    void write(std::string_view bytes) const;
    /// Appends what one read gives. False at the end.
    bool readSome(std::string& bytes) const;
    /// Hands over a range of the file piece by piece, and gives its disk space back.
    void consume(std::size_t begin, std::size_t end, const std::function<void(std::string_view)>& take) const;

private:
    explicit File(int descriptor) : descriptor_(descriptor) {}

    int descriptor_;
};

/// While it exists, what is written to a standard stream goes to a file.
class Redirection {
public:
    Redirection(std::FILE* stream, const File& target);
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

/// Zeroed memory that stays shared with the processes that are forked later.
std::shared_ptr<void> allocateShared(std::size_t size);

/// A forked copy of this process. It outlives neither this object nor, however that ends, this process.
class Child {
public:
    /// `body` runs in the child, and gets the end of a pipe to write to. The child exits when it returns.
    static std::unique_ptr<Child> fork(const std::function<void(const File& pipe)>& body);
    Child(pid_t id, File pipe) : id_(id), pipe_(std::move(pipe)) {}
    ~Child();

    const File& getPipe() const { return pipe_; }
    /// Sends SIGTERM.
    void interrupt() const;
    struct Ending {
        bool isSuccess;
        std::string description;  ///< Like "was ended by signal 11 (Segmentation fault)".
    };
    /// Call it once.
    Ending wait();

private:
    pid_t id_;
    File pipe_;
};

/// Waits for input or its end on any of the files, a signal or the timeout. Tells which files can be read.
std::vector<bool> waitForInput(std::span<const File* const> files, std::chrono::milliseconds timeout);

}  // namespace tickwork::os
