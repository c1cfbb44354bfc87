#include "scratch_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <tickwork/config/error.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace tickwork::fmi {
namespace {

/// Starts a shell that removes the folder once `input` has ended. Gives 0, or the number of the error.
int startRemover(pid_t& remover, int input, const std::string& folder) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);
    // In a session of its own, it is spared the signals that a terminal sends to the whole job.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const std::array<const char*, 5> words{"sh", "-c", R"(read -r line; rm -rf -- "$0")", folder.c_str(), nullptr};
    std::array<char*, 1> environment{};
    const int error =
        posix_spawn(&remover, "/bin/sh", &files, &attributes, const_cast<char**>(words.data()), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

}  // namespace

ScratchFolder::ScratchFolder() : creator_(::getpid()) {
    const char* const chosen = std::getenv("TMPDIR");
    const auto parent = std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    std::string name = parent / "tickwork-fmu-XXXXXX";
    const auto describe = [&](int error) {
        return fmt::format("it cannot be unpacked in '{}': {}; TMPDIR names another folder", parent.native(),
                           std::strerror(error));
    };
    if (::mkdtemp(name.data()) == nullptr) throw Error(describe(errno));
    path_ = name;

    std::array<int, 2> ends{-1, -1};
    const int error = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? startRemover(remover_, ends[0], name) : errno;
    ::close(ends[0]);
    lifeline_ = ends[1];
    if (error == 0) return;
    ::close(lifeline_);
    ::rmdir(name.c_str());
    throw Error(describe(error));
}

ScratchFolder::~ScratchFolder() {
    // A forked copy of the process leaves the folder to the original.
    if (::getpid() == creator_) {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
        ::kill(remover_, SIGKILL);
        ::waitpid(remover_, nullptr, 0);
    }
    ::close(lifeline_);
}

}  // namespace tickwork::fmi
