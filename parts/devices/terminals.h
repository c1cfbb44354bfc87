#pragma once

// System calls on serial devices and ptys.

#include <fcntl.h>
#include <termios.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace tickwork::devices {

inline constexpr int terminalOpenFlags = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC;

/// Settings that pass every sound byte as it is. A wrong argument is an Error that names the parameter.
termios makeLineSettings(int baud, std::string_view format, std::string_view flowControl);
/// False, with `errno` set, if the descriptor takes no settings. A driver that lacks some of them takes the others.
bool applyLineSettings(int descriptor, const termios& settings);
/// Reads the settings back, and gives those that differ in words, such as "the parity". Empty if none does.
std::string listRefusedSettings(int descriptor, const termios& wanted);
bool isPty(int descriptor);

/// A pty has no parity, and the C library fails a request for it with EINVAL unless that request changes some other
/// setting. So this sets IGNBRK, which has no effect on a pty and which every client clears for raw mode.
void letPeerSetParity(int master);
/// True if poll() reports that event now.
bool isSetOn(int descriptor, short event);
/// Waits while the other program at this end of a pty keeps reading, but no longer than `mostTime`.
void awaitPtyReader(int slave, std::chrono::milliseconds mostTime);
/// Gives the number of bytes that were discarded.
ssize_t discardPtyInput(int slave);
/// True if the pty that the link was made for still exists. Its number may have gone to a younger one.
bool leadsToItsPty(const std::filesystem::path& symlink);

}  // namespace tickwork::devices
