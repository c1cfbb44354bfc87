#pragma once

#include <fmt/format.h>
#include <tickwork/config/format_text.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace tickwork::detail {

/// Text that needs no heap, which a crash may have damaged or left locked. What does not fit is dropped.
class FixedText {
public:
    template <class... Arguments>
    void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        addFormatted(textOfFormat(format), fmt::make_format_args(arguments...));
    }
    std::string_view view() const { return {text_.data(), size_}; }
    void clear() { size_ = 0; }

private:
    /// It is not inline, because it takes fmt's whole formatter with it, which is slow to compile.
    void addFormatted(fmt::string_view format, fmt::format_args arguments);

    std::size_t size_ = 0;
    std::array<char, 3072> text_;
};

/// What to do if the process ends in the middle of a run: by a crash, exit(), quick_exit() or _exit().
class AbnormalExitHandler {
public:
    /// Runs in the dying process, perhaps in a signal handler, and so must not allocate. Tells the user, and adds the
    /// place to `reason`.
    virtual void announce(FixedText& reason) noexcept = 0;
    /// Runs in a copy of that process, whose own crash or deadlock does no further harm.
    virtual void save(std::string_view reason) = 0;

protected:
    ~AbnormalExitHandler() = default;
};

/// From now on a crash is seen by an AbnormalExitWatch, unless the program has its own handler for that signal. The
/// signal then ends the process as it would have, with the same core dump.
void catchCrashes();

/// While it exists, an abnormal exit of the process calls the handler first. After exit(), the status is then 1. One
/// may exist at a time.
class AbnormalExitWatch {
public:
    explicit AbnormalExitWatch(AbnormalExitHandler& handler);
    AbnormalExitWatch(const AbnormalExitWatch&) = delete;
    AbnormalExitWatch& operator=(const AbnormalExitWatch&) = delete;
    ~AbnormalExitWatch();
};

/// Stands in for _exit(), and is as safe in a signal handler. If a watch exists, calls its handler and gives the
/// status 1.
[[noreturn]] void saveRunAndExit(int status) noexcept;

/// Calls the handler, for a caller that is about to end the process. False if no watch exists.
bool prepareForAbnormalExit(std::string_view cause);

}  // namespace tickwork::detail
