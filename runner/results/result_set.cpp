#include "result_set.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/pending_file.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "console.h"
#include "settings_id.h"
#include "stamps.h"

namespace tickwork::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view earlierFolder = "earlier";
constexpr std::string_view replacedFolderEnding = ".replaced";

std::string formatFileTime(const fs::path& path) {
    using std::chrono::system_clock;
    const auto time = std::chrono::file_clock::to_sys(last_write_time(path));
    const std::time_t seconds = system_clock::to_time_t(std::chrono::time_point_cast<system_clock::duration>(time));
    std::tm local{};
    char text[32];
    return {text, std::strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&seconds, &local))};
}

}  // namespace

ResultSet::ResultSet(const Config& run, const ResultPaths& paths,
                     const std::function<std::vector<ResultPaths>()>& listRuns) try
    : section_(run.sectionName()),
      settingsId_(computeSettingsId(run)),
      shownFolder_(*paths.setFolder),
      folder_(os::locate(shownFolder_)),
      replacedFolder_(folder_ / fmt::format("{}{}", startOfDefaultNames(section_), replacedFolderEnding)),
      lockPath_(folder_ / fmt::format(".{}.lock.tmp", startOfDefaultNames(section_))),
      isSubdivided_(*run.getBool(options::resultDirSubdivision)),
      lock_(std::in_place, lockPath_) {
    if (!lock_->join(std::stoull(settingsId_, nullptr, 16))) {
        throw Error{fmt::format(
            "another program is writing [{}] in '{}' with other settings; wait for it, or choose another result-dir",
            section_, shownFolder_)};
    }
    // A ".replaced" folder that no other program is using was left by one that was killed.
    if (exists(replacedFolder_) && lock_->isAlone()) keepInEarlier();
    findOldSet();
    lock_->release();
    if (oldFiles_.empty()) return;

    std::set<fs::path> planned;
    for (const ResultPaths& each : listRuns()) {
        for (const std::string& path : each.listAll()) planned.insert(fs::path{os::locate(path)}.lexically_normal());
    }
    leavesSomeBehind_ = std::any_of(oldFiles_.begin(), oldFiles_.end(), [&](const OldFile& file) {
        const std::string successor = DefaultName::parse(file.name.native())->getSuccessor();
        return !planned.contains((folder_ / successor).lexically_normal());
    });
} catch (const fs::filesystem_error& error) {
    throw Error{fmt::format("cannot use '{}': {}", error.path1().native(), error.code().message())};
}

ResultSet::~ResultSet() {
    lock_.reset();
    try {
        if (!exists(replacedFolder_)) return;
        const SetLock lock{lockPath_};
        if (!lock.isAlone() || !exists(replacedFolder_)) return;
        if (isReplacedWhole()) {
            remove_all(replacedFolder_);
        } else {
            keepInEarlier();
        }
    } catch (const std::exception& error) {
        printWarning(fmt::format("earlier results stay in '{}': {}", replacedFolder_.native(), error.what()));
    }
}

void ResultSet::forEachFile(const fs::path& root,
                            const std::function<bool(const fs::path&, const DefaultName&)>& visit) const {
    const std::string_view start = startOfDefaultNames(section_);
    const std::size_t rootSize = (root / "").native().size();
    for (fs::recursive_directory_iterator entry{root, fs::directory_options::skip_permission_denied};
         entry != end(entry); ++entry) {
        const std::string file = entry->path().filename();
        if (!isSubdivided_ || file == earlierFolder || file.ends_with(replacedFolderEnding)) {
            entry.disable_recursion_pending();
        }
        if (!file.starts_with(start) || entry->is_symlink() || !entry->is_regular_file()) continue;
        const std::string name = entry->path().native().substr(rootSize);
        if (const auto parts = DefaultName::parse(name); parts && !visit(name, *parts)) return;
    }
}

void ResultSet::findOldSet() {
    std::vector<fs::path> stamped;
    std::vector<fs::path> companions;
    std::set<std::string> stems;
    bool isOurs = false;
    forEachFile(folder_, [&](const fs::path& name, const DefaultName& parts) {
        if (!parts.hasStamp()) {
            companions.push_back(name);
            return true;
        }
        const std::optional<FileStamp> stamp = FileStamp::read(folder_ / name);
        if (!stamp || stamp->section != section_ || stamp->settingsId == "") return true;
        if (stamp->settingsId == settingsId_) {
            // All files of a set have the same settings, so one match ends the search. A ".partial" file proves
            // nothing, as it may lie beside an old set.
            isOurs = !parts.isAside;
            return !isOurs;
        }
        hasCompleteOldFile_ |= !stamp->isPartial;
        stems.insert(parts.stem);
        (parts.isAside ? companions : stamped).push_back(name);
        return true;
    });
    if (isOurs) return;
    std::erase_if(companions, [&](const fs::path& name) { return !stems.contains(DefaultName::parse(name)->stem); });
    std::stable_partition(companions.begin(), companions.end(),
                          [](const fs::path& name) { return !DefaultName::parse(name)->hasStamp(); });
    for (const auto* names : {&companions, &stamped}) {
        for (const fs::path& name : *names) oldFiles_.push_back({name, last_write_time(folder_ / name)});
    }
}

bool ResultSet::isInPlace(const OldFile& file) const {
    std::error_code error;
    return last_write_time(folder_ / file.name, error) == file.time;
}

bool ResultSet::hasOldSet() const { return !oldFiles_.empty() && isInPlace(oldFiles_.back()); }

void ResultSet::beginRun() const {
    if (leavesSomeBehind_ && hasOldSet()) moveOldSet();
}

bool ResultSet::makeRoom(bool isPartial) const {
    if (!hasOldSet()) return true;
    if (isPartial && hasCompleteOldFile_ && !leavesSomeBehind_) return false;
    moveOldSet();
    return true;
}

void ResultSet::moveOldSet() const try {
    const SetLock lock{lockPath_};
    if (!hasOldSet()) return;
    for (const OldFile& file : oldFiles_) {
        if (!isInPlace(file)) continue;
        create_directories((replacedFolder_ / file.name).parent_path());
        rename(folder_ / file.name, replacedFolder_ / file.name);
    }
    if (leavesSomeBehind_) keepInEarlier();
} catch (const fs::filesystem_error& error) {
    throw Error{fmt::format("cannot move the results of other settings out of the way: '{}': {}",
                            error.path1().native(), error.code().message())};
}

bool ResultSet::isReplacedWhole() const {
    bool isReplaced = true;
    forEachFile(replacedFolder_, [&](const fs::path& name, const DefaultName& parts) {
        if (!parts.hasStamp()) return true;
        std::optional<FileStamp> successor = FileStamp::read(folder_ / parts.getSuccessor());
        // A run without vectors writes no file for them.
        if (!successor && parts.extension == ".vec") successor = FileStamp::read(folder_ / (parts.stem + ".sca"));
        const std::optional<FileStamp> old = FileStamp::read(replacedFolder_ / name);
        isReplaced = old && successor && (!successor->isPartial || old->isPartial);
        return isReplaced;
    });
    return isReplaced;
}

void ResultSet::keepInEarlier() const {
    std::size_t count = 0;
    std::string began;
    forEachFile(replacedFolder_, [&](const fs::path& name, const DefaultName& /*parts*/) {
        ++count;
        const std::optional<FileStamp> stamp = FileStamp::read(replacedFolder_ / name);
        const std::string time =
            stamp && !stamp->dateTime.empty() ? stamp->dateTime : formatFileTime(replacedFolder_ / name);
        if (began.empty() || time < began) began = time;
        return true;
    });
    if (count == 0) {
        std::error_code staysIfNotEmpty;
        remove(replacedFolder_, staysIfNotEmpty);
        return;
    }
    create_directory(folder_ / earlierFolder);
    fs::path place = fs::path{earlierFolder} / began;
    // Creating the folder reserves its name, which a program that runs another section may want too.
    for (int number = 2; !create_directory(folder_ / place); ++number) {
        place.replace_filename(fmt::format("{}-{}", began, number));
    }
    rename(replacedFolder_, folder_ / place);
    printAside(fmt::format("Note: [{}] had results of other settings; moved {} file{} to {}/\n", section_, count,
                           count == 1 ? "" : "s", (shownFolder_ / place).native()));
}

}  // namespace tickwork::detail
