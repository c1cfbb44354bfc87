#include <tickwork/config/parameter_lookup.h>

#include "options/keys.h"
#include "runs/run.h"
#include "text.h"

#include <algorithm>

namespace tickwork {
namespace {

/// The first subscript that no index can match, such as `[1,2]`, `[0-3]` or `[n]`. Empty if there is none.
std::string_view findImpossibleSubscript(std::string_view key) {
    for (std::size_t open = key.find('['); open != ini::npos; open = key.find('[', open + 1)) {
        const std::string_view inside = key.substr(open + 1, key.find(']', open) - open - 1);
        if (inside.find_first_not_of("0123456789.*?") != ini::npos && inside.find_first_of("{\\") == ini::npos) {
            return key.substr(open, inside.size() + 2);
        }
    }
    return {};
}

std::string explainUnmatched(const Entry& entry, const std::vector<std::string>& parameterNames) {
    const ini::Key key{entry.key};
    if (key.kind == ini::Key::Kind::OptionPattern) {
        return "it fits no option of the run, and the key of a parameter or a per-object option needs a dot before its "
               "name, as in **.name";
    }
    if (const std::string_view subscript = findImpossibleSubscript(entry.key); !subscript.empty()) {
        return fmt::format("{} matches no index; write a number, [*] or a range of numbers such as [0..3]",
                           ini::excerpt(subscript));
    }
    if (std::find(parameterNames.begin(), parameterNames.end(), key.name) != parameterNames.end()) {
        return fmt::format("there is a parameter '{}', but in no module whose path matches", key.name);
    }
    return "no parameter matches" + suggestNames(key.name, parameterNames);
}

/// False for a blanket setting such as `**.vector-recording`, and where the run may have had no cause to look.
bool aimsAtAnObject(const Entry& entry, const ini::Key& key) {
    const Option* option = Option::find(key.name);
    const bool isBlanket = entry.key.find_first_not_of("*.") == entry.key.size() - key.name.size();
    return option != nullptr && option->spec().isAlwaysRead && !isBlanket;
}

/// False where the later line is a fallback, or a default from another file that is overridden by its own key.
bool isHiddenByMistake(const Entry& hidden, const Entry& winner) {
    if (hidden.key == winner.key) return hidden.location.file == winner.location.file;
    return ini::covers(winner.key, hidden.key) || !ini::covers(hidden.key, winner.key);
}

}  // namespace

ParameterLookup::ParameterLookup(Config config) : config_(std::move(config)), winners_(config_.entries().size()) {}

bool ParameterLookup::mayAssign(std::string_view parameterName) const {
    return config_.run_ && config_.run_->plan->index.mayAssignParameter(parameterName);
}

const Entry* ParameterLookup::find(std::string_view modulePath, std::string_view parameterName, bool hasDefault) {
    if (!config_.run_) return nullptr;
    const std::span<const Entry> entries = config_.run_->entries();
    ini::PatternSet::Matches matches;
    config_.run_->plan->index.findParameter(modulePath, parameterName, matches);

    auto winner = static_cast<std::uint32_t>(entries.size());
    for (const std::uint32_t match : matches) {
        if (match < winner && (hasDefault || entries[match].value != "default")) winner = match;
    }
    // Writing only what is new keeps the cache lines shared among threads.
    for (const std::uint32_t match : matches) {
        std::uint32_t noted = winners_[match].load(std::memory_order_relaxed);
        if (match <= winner && noted != match + 1) winners_[match].store(match + 1, std::memory_order_relaxed);
        if (match > winner && (noted == 0 || noted == lostToParent))
            winners_[match].compare_exchange_strong(noted, winner + 1, std::memory_order_relaxed);
    }
    if (winner == entries.size() || entries[winner].isDefault()) return nullptr;
    if (entries[winner].value == "ask") {
        entries[winner].fail(
            fmt::format("there is nobody to ask for {}.{} in a batch run; give it a value", modulePath, parameterName));
    }
    return &entries[winner];
}

void ParameterLookup::noteAssigned(std::string_view modulePath, std::string_view parameterName) {
    ini::PatternSet::Matches matches;
    if (config_.run_) config_.run_->plan->index.findParameter(modulePath, parameterName, matches);
    for (const std::uint32_t match : matches) {
        std::uint32_t unmatched = 0;
        winners_[match].compare_exchange_strong(unmatched, lostToParent, std::memory_order_relaxed);
    }
}

std::vector<Finding> ParameterLookup::findUnused(const std::vector<std::string>& knownParameterNames) const {
    std::vector<Finding> findings;
    const std::span<const Entry> entries = config_.entries();
    const auto noteIfShadowed = [&](std::size_t position, std::size_t winner) {
        const Entry& entry = entries[position];
        if (!config_.run().plan->areInSameSection(position, winner) || !isHiddenByMistake(entry, entries[winner]))
            return;
        const std::string_view rule = entry.location.isCommandLine()
                                          ? "command-line keys are tried in byte order"
                                          : "the first match wins, so move this line above it";
        findings.push_back({&entry,
                            fmt::format("{} is shadowed by {}; {}", entry.describe(), entries[winner].describe(), rule),
                            false});
    };
    for (std::size_t position = 0; position < entries.size(); ++position) {
        const Entry& entry = entries[position];
        const std::size_t noted = winners_[position].load(std::memory_order_relaxed);
        if (noted == lostToParent) {
            findings.push_back(
                {&entry,
                 fmt::format("{} sets nothing: wherever it matches, the model fixes the parameter with an Assign or "
                             "in a Channel; to let the ini file override that, give the parameter a default in place "
                             "of the Assign, or the Channel `.areDefaults = true`",
                             entry.describe()),
                 entry.location.isCommandLine()});
        } else if (noted == 0) {
            const ini::Key key{entry.key};
            if (key.kind == ini::Key::Kind::PerObjectOption) {
                if (config_.run().hasMatched[position] || !aimsAtAnObject(entry, key)) continue;
                findings.push_back({&entry,
                                    fmt::format("{} sets nothing: its path fits nothing that takes the option '{}'",
                                                entry.describe(), key.name),
                                    false});
                continue;
            }
            if (key.kind == ini::Key::Kind::Option) {
                const std::size_t winner = config_.run().plan->index.findOption(key.name).value_or(position);
                if (entries[winner].key == entry.key && entries[winner].value != entry.value)
                    noteIfShadowed(position, winner);
                continue;
            }
            const bool isStrayPattern =
                key.kind == ini::Key::Kind::OptionPattern && !ini::matchesAnyRunOption(entry.key);
            if (key.kind != ini::Key::Kind::Parameter && !isStrayPattern) continue;
            findings.push_back(
                {&entry,
                 fmt::format("{} sets nothing: {}", entry.describe(), explainUnmatched(entry, knownParameterNames)),
                 entry.location.isCommandLine()});
        } else if (noted - 1 != position) {
            noteIfShadowed(position, noted - 1);
        }
    }
    for (const Entry& line : config_.run().plan->document->linesInComments) {
        findings.push_back(
            {&line,
             fmt::format("{}: \"{}\" sets nothing: the comment above it ends in a backslash, and so takes in this line",
                         line.location.str(), ini::excerpt(line.key)),
             false});
    }
    return findings;
}

}  // namespace tickwork
