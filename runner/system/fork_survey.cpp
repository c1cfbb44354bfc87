#include "fork_survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "filter.h"
#include "process.h"

namespace tickwork::os {
namespace {

/// The numbers that name the entries of a folder in /proc.
std::vector<int> listNumbersIn(const char* path) {
    std::vector<int> numbers;
    const auto close = [](DIR* open) { ::closedir(open); };
    const std::unique_ptr<DIR, decltype(close)> folder{::opendir(path), close};
    while (const dirent* entry = folder ? ::readdir(folder.get()) : nullptr) {
        if (entry->d_name[0] != '.') numbers.push_back(std::stoi(entry->d_name));
    }
    return numbers;
}

std::vector<int> listDescriptors() {
    std::vector<int> descriptors = listNumbersIn("/proc/self/fd");
    // Drop the descriptor that the listing itself had open.
    std::erase_if(descriptors, [](int descriptor) { return ::fcntl(descriptor, F_GETFD) < 0; });
    return descriptors;
}

/// A model depends on this library, so it is loaded after this list has been made.
const std::vector<int> descriptorsAtStart = listDescriptors();

/// Named files that are mapped do not count, because runs that are started one by one share those as well.
bool hasSharedWritableMemory() {
    std::ifstream maps{"/proc/self/maps"};
    for (std::string range, rights, rest; std::getline(maps >> range >> rights, rest);) {
        if (rights[1] == 'w' && rights.ends_with('s') && rest.ends_with(" (deleted)")) return true;
    }
    return false;
}

}  // namespace

ForkSurvey ForkSurvey::take() {
    ForkSurvey survey;
    survey.canBeCopied_ = listNumbersIn("/proc/self/task").size() <= 1 && !hasSharedWritableMemory();
    for (const int descriptor : listDescriptors()) {
        struct stat status {};
        ::fstat(descriptor, &status);
        const int access = ::fcntl(descriptor, F_GETFL) & O_ACCMODE;
        if (access == O_RDONLY && S_ISREG(status.st_mode)) {
            survey.inputFiles_.push_back({descriptor, ::lseek(descriptor, 0, SEEK_CUR)});
        } else if (access != O_WRONLY && std::ranges::count(descriptorsAtStart, descriptor) == 0) {
            survey.canBeCopied_ = false;
        }
    }
    return survey;
}

void ForkSurvey::reopenInputFiles() const {
    for (const InputFile& input : inputFiles_) {
        const std::string path = fmt::format("/proc/self/fd/{}", input.descriptor);
        // The user may lack the right to reopen an inherited file. Then only its shared position is set back.
        if (const int own = ::open(path.c_str(), O_RDONLY | O_CLOEXEC); own >= 0) {
            const int flags = (::fcntl(input.descriptor, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0;
            ::dup3(File{own}.get(), input.descriptor, flags);
        }
        ::lseek(input.descriptor, input.position, SEEK_SET);
    }
}

void restartProgram() {
    std::vector<std::string> command;
    std::ifstream words{"/proc/self/cmdline"};
    for (std::string word; std::getline(words, word, '\0');) command.push_back(word);
    words.close();
    replaceProcess(std::move(command), "/proc/self/exe");
}

}  // namespace tickwork::os
