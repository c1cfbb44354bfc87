#pragma once

#include <sys/types.h>

#include <vector>

namespace tickwork::os {

/// Finds what a forked copy of this process would lack, or would share with other copies. A model's global variables
/// and its libraries may have set such things up while they were loaded.
class ForkSurvey {
public:
    /// Looks at the process as it is now.
    static ForkSurvey take();

    /// False if the process has another thread, which a copy lacks. Also false if it has made a socket, a pipe, shared
    /// memory or a file to read and write, through which one copy would see what another has done.
    bool canBeCopied() const { return canBeCopied_; }
    /// Call it in a copy. All copies share the position in each open file, so this opens anew the files that are being
    /// read, standard input among them, and goes to the position that the survey found.
    void reopenInputFiles() const;

private:
    struct InputFile {
        int descriptor;
        off_t position;
    };

    bool canBeCopied_ = true;
    std::vector<InputFile> inputFiles_;
};

/// Turns this process into a new start of its own program, with the same arguments.
[[noreturn]] void restartProgram();

}  // namespace tickwork::os
