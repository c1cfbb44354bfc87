#pragma once

#include <tickwork/config/config.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "result_paths.h"
#include "set_lock.h"

namespace tickwork::detail {

/// A program's claim to the default-named files of one section in one folder, which all come from the same settings.
///
/// Files of other settings are the old set. It stays until a run has results to put in its place, and then moves as a
/// whole: to earlier/ if this program would leave some of it behind, and else to "<section>.replaced". From there it is
/// deleted once every run has a successor, or goes to earlier/ after all. Forked processes may use their copy.
class ResultSet {
public:
    /// `paths` must have a set folder. `listRuns` gives those of all the runs that the program will do, and is called
    /// only if there is an old set. Throws if another program is writing the set with other settings.
    ResultSet(const Config& run, const ResultPaths& paths, const std::function<std::vector<ResultPaths>()>& listRuns);
    ResultSet(const ResultSet&) = delete;
    ResultSet& operator=(const ResultSet&) = delete;
    ~ResultSet();

    bool covers(const ResultPaths& paths) const { return paths.setFolder == shownFolder_; }
    const std::string& getSettingsId() const { return settingsId_; }
    bool hasOldSet() const;
    /// For a run that is about to take its first event.
    void beginRun() const;
    /// Moves the old set away, for a run that is about to give its files their final names. Gives false, and moves
    /// nothing, if the run is partial and the old set is not. The run's files then get ".partial" names.
    bool makeRoom(bool isPartial) const;

private:
    struct OldFile {
        std::filesystem::path name;  ///< Within the folder.
        std::filesystem::file_time_type time;
    };

    /// The files below `root` that may be the section's.
    void forEachFile(const std::filesystem::path& root,
                     const std::function<bool(const std::filesystem::path&, const DefaultName&)>& visit) const;
    void findOldSet();
    bool isInPlace(const OldFile& file) const;
    void moveOldSet() const;
    bool isReplacedWhole() const;
    void keepInEarlier() const;

    std::string section_;
    std::string settingsId_;
    std::string shownFolder_;
    std::filesystem::path folder_;
    std::filesystem::path replacedFolder_;
    std::string lockPath_;
    bool isSubdivided_;
    std::optional<SetLock> lock_;
    /// The last file tells whether the old set is still in place: it is moved last, and no run replaces it before that.
    std::vector<OldFile> oldFiles_;
    bool hasCompleteOldFile_ = false;
    bool leavesSomeBehind_ = false;
};

}  // namespace tickwork::detail
