#include "result_selection.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "module_families.h"
#include "scalar_series.h"
#include "study_results.h"

namespace tickwork::detail {
namespace {

/// Whoever names a family wants to see its members, unless they would fill the screen.
constexpr std::size_t fewChosenMembers = 16;

struct ScalarFamily {
    struct Member {
        const std::string& path;
        const ModuleResults& results;
        std::vector<std::size_t> choices;
    };

    void add(const std::string& path, const ModuleResults& results, const StudyGoals& goals) {
        std::vector<std::size_t> choices;
        choices.reserve(results.scalars.size());
        for (const ScalarResult& scalar : results.scalars) choices.push_back(goals.chooseScalar(path, scalar.name));
        series.add(results, choices);
        members.push_back({path, results, std::move(choices)});
    }

    /// True if the family's scalars stand for all of this member's.
    bool covers(const Member& member) const {
        for (std::size_t i = 0; i < member.choices.size(); ++i) {
            const std::string& name = member.results.scalars[i].name;
            if (series.countPaths(name) <= fewChosenMembers) return false;
            if (member.choices[i] != SummaryScalar::unchosen && !series.isWhollyChosen(name)) return false;
        }
        return true;
    }

    /// Beyond the first few members, it lists only what the family's scalars do not stand for.
    void listMembers(std::vector<SummaryScalar>& scalars) const {
        // A module without kin may have very many scalars, and the family's series is already its own.
        if (members.size() == 1) return series.fold(members.front().path, false, scalars);
        std::vector<SummaryScalar> ownScalars;
        for (std::size_t i = 0; i < members.size(); ++i) {
            const bool isLate = i >= fewChosenMembers;
            if (isLate && covers(members[i])) continue;
            ScalarSeries own;
            own.add(members[i].results, members[i].choices);
            ownScalars.clear();
            own.fold(members[i].path, false, ownScalars);
            for (SummaryScalar& scalar : ownScalars) {
                const bool isSingledOut = own.isWhollyChosen(scalar.name) && !series.isWhollyChosen(scalar.name);
                if (!isSingledOut) scalar.familySize = series.countPaths(scalar.name);
                if (!isLate || standingOf(scalar) != Standing::Member) scalars.push_back(std::move(scalar));
            }
        }
    }

    ScalarSeries series;
    std::vector<Member> members;
};

std::vector<SummaryScalar> listScalars(const ResultData& data, const StudyGoals& goals) {
    ModuleFamilies kinship;
    for (const auto& module : data.modules) kinship.add(module.first);
    // In this order, the scalars of most networks need no sorting.
    std::map<std::string, ScalarFamily, NaturalOrder> families;
    for (const auto& [path, results] : data.modules) families[kinship.patternOf(path)].add(path, results, goals);

    std::size_t expected = 0;
    for (const auto& [pattern, family] : families) {
        const std::size_t lists =
            std::min(family.members.size(), fewChosenMembers) + (pattern != family.members.front().path ? 1 : 0);
        expected += family.members.front().choices.size() * lists;
    }
    std::vector<SummaryScalar> scalars;
    scalars.reserve(expected);
    for (const auto& [pattern, family] : families) {
        family.listMembers(scalars);
        if (pattern != family.members.front().path) family.series.fold(pattern, true, scalars);
    }
    return scalars;
}

/// The place of a scalar in a table, worked out once so that sorting is quick.
struct ScalarRank {
    explicit ScalarRank(const SummaryScalar& itsScalar) : scalar(&itsScalar), nameDepth(depthOf(itsScalar.name)) {
        const bool isMember = standingOf(*scalar) == Standing::Member;
        group = {isMember, isMember ? sumNumbersIn(scalar->module) : 0, scalar->choice, depthOf(scalar->module),
                 scalar->isFamily};
    }

    bool operator<(const ScalarRank& other) const {
        if (group != other.group) return group < other.group;
        // The results of a resource or a store lie one level below those of its module.
        return scalar->module == other.scalar->module ? nameDepth < other.nameDepth
                                                      : NaturalOrder{}(scalar->module, other.scalar->module);
    }

    const SummaryScalar* scalar;
    std::tuple<bool, double, std::size_t, std::size_t, bool> group;
    std::size_t nameDepth;
};

}  // namespace

Standing standingOf(const SummaryScalar& scalar) {
    const bool isChosen = scalar.choice != SummaryScalar::unchosen;
    const bool isFamilyLarge = scalar.familySize > (isChosen ? fewChosenMembers : ModuleFamilies::few);
    if (scalar.isFamily != isFamilyLarge) return scalar.isFamily ? Standing::Redundant : Standing::Member;
    return isChosen ? Standing::Chosen : Standing::Ordinary;
}

bool isShownBefore(const SummaryScalar& a, const SummaryScalar& b) { return ScalarRank{a} < ScalarRank{b}; }

bool isMinor(const SummaryScalar& scalar) {
    const auto endings = {":count", ":sum", ":stddev", ":min", ":max"};
    return scalar.choice == SummaryScalar::unchosen &&
           std::any_of(endings.begin(), endings.end(),
                       [&](const char* ending) { return scalar.name.ends_with(ending); });
}

std::string describeFolding(const SummaryScalar& scalar, bool areSomeFewer) {
    if (!scalar.isFamily && scalar.records <= 1) return {};
    constexpr std::array ways{"total", "lowest", "highest", "last", "over all samples", "mean"};
    return fmt::format("{} of {}{}{}", ways.at(static_cast<std::size_t>(scalar.folding)), areSomeFewer ? "up to " : "",
                       formatCount(scalar.records, "module"), scalar.isFamily ? "" : " that had this path in turn");
}

ScalarSelection selectScalars(const ResultData& data, const StudyGoals& goals, std::size_t room) {
    std::vector<SummaryScalar> all = listScalars(data, goals);
    std::vector<ScalarRank> ranks{all.begin(), all.end()};
    if (!std::is_sorted(ranks.begin(), ranks.end())) std::stable_sort(ranks.begin(), ranks.end());
    ScalarSelection selection;
    selection.scalars.reserve(std::min(room, all.size()));
    for (const ScalarRank& rank : ranks) {
        SummaryScalar& scalar = all[rank.scalar - all.data()];
        const Standing standing = standingOf(scalar);
        const bool isAskedFor = scalar.choice != SummaryScalar::unchosen && standing != Standing::Member;
        if (isAskedFor || selection.scalars.size() < room) {
            selection.scalars.push_back(std::move(scalar));
        } else if (standing == Standing::Ordinary) {
            selection.leftOut.push_back(scalar.module + '.' + scalar.name);
        }
    }
    return selection;
}

PlotRank::PlotRank(const StudyGoals& goals, std::string_view modulePath, std::string_view resultName)
    : choice(goals.choosePlot(modulePath, resultName)),
      numbers(sumNumbersIn(modulePath)),
      depth(depthOf(modulePath)),
      module(modulePath),
      name(resultName) {}

bool PlotRank::operator<(const PlotRank& other) const {
    return std::tie(choice, numbers, depth, module, name) <
           std::tie(other.choice, other.numbers, other.depth, other.module, other.name);
}

}  // namespace tickwork::detail
