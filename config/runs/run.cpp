#include "runs/run.h"

#include "options/option_values.h"
#include "runs/substitution.h"

#include <unistd.h>

#include <algorithm>
#include <array>

namespace tickwork::ini {
namespace {

std::string readStringOption(const Run& run, const Option& option) {
    return run.read<std::string>(option, run.find(option, option.name()), readString).value_or("");
}

std::string formatRunNumber(const Run& run) {
    constexpr std::int64_t widest = 6;
    const Entry* entry = run.find(options::runNumberWidth, options::runNumberWidth.name());
    const std::int64_t width = run.read<std::int64_t>(options::runNumberWidth, entry, readInteger).value_or(0);
    return fmt::format("{:0{}}", run.number, std::clamp<std::int64_t>(width, 1, widest));
}

std::string formatStartTime(const Run& run, std::string_view separator) {
    std::tm local{};
    localtime_r(&run.startTime, &local);
    return fmt::format("{1}{2:02}{3:02}-{4:02}{0}{5:02}{0}{6:02}", separator, local.tm_year + 1900, local.tm_mon + 1,
                       local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec);
}

std::vector<Variable> withoutRepetition(std::vector<Variable> variables) {
    std::erase_if(variables, [](const Variable& variable) { return variable.name == repetitionName; });
    return variables;
}

std::string encodeForFileName(std::string_view text) {
    constexpr std::string_view unsafe = "/\\:?*<>|'`\"$%{}^&";
    if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) text = text.substr(1, text.size() - 2);
    std::string encoded;
    for (const char c : text) {
        if (c == '_' || c == '#') {
            encoded.append({'#', c});
        } else if (isControl(c) || unsafe.find(c) != npos) {
            encoded += fmt::format("#{:02x}", static_cast<int>(c));
        } else {
            encoded += c == ' ' ? '_' : c;
        }
    }
    return encoded;
}

std::string joinForFileName(const Run& run, std::string_view separator, std::string_view end) {
    std::string joined;
    std::string_view gap;
    for (const Variable& variable : withoutRepetition(run.variables)) {
        joined.append(gap).append(isDigit(variable.name.front()) ? "" : variable.name + '=');
        joined += encodeForFileName(variable.value);
        gap = separator;
    }
    return gap.empty() ? joined : joined.append(end);
}

std::string formatResultDir(const Run& run) {
    const Option& subdivision = options::resultDirSubdivision;
    const bool isSubdivided =
        run.read<bool>(subdivision, run.find(subdivision, subdivision.name()), readBool).value_or(false);
    return readStringOption(run, options::resultDir) +
           (isSubdivided ? run.expand("/${configname}/${iterationvarsd}") : "");
}

std::string formatSeedSet(const Run& run) {
    const Entry* entry = run.find(options::seedSet, options::seedSet.name());
    return std::to_string(run.read<std::int64_t>(options::seedSet, entry, readInteger).value_or(0));
}

struct PredefinedVariable {
    std::string_view name;
    std::string (*compute)(const Run&);
    const Option* source = nullptr;  ///< Its value may use only the variables above it.
    const Option* secondSource = nullptr;
};

constexpr std::array<PredefinedVariable, 16> predefinedVariables{{
    {"configname", [](const Run& run) { return run.plan->sectionName; }},
    {"inifile", [](const Run& run) { return run.plan->document->lastFile; }},
    {"processid", [](const Run&) { return std::to_string(getpid()); }},
    {"datetime", [](const Run& run) { return formatStartTime(run, ":"); }},
    {"datetimef", [](const Run& run) { return formatStartTime(run, ""); }},
    {"iterationvars", [](const Run& run) { return describeVariables(withoutRepetition(run.variables)); }},
    {"iterationvarsf", [](const Run& run) { return joinForFileName(run, ",", "-"); }},
    {"iterationvarsd", [](const Run& run) { return joinForFileName(run, "/", ""); }},
    {"runnumber", formatRunNumber, &options::runNumberWidth},
    {"runid", [](const Run& run) { return run.expand("${configname}-${runnumber}-${datetime}-${processid}"); }},
    {"network", [](const Run& run) { return readStringOption(run, options::network); }, &options::network},
    {"resultdir", formatResultDir, &options::resultDir, &options::resultDirSubdivision},
    {"seedset", formatSeedSet, &options::seedSet},
    {"experiment", [](const Run& run) { return readStringOption(run, options::experimentLabel); },
     &options::experimentLabel},
    {"measurement", [](const Run& run) { return readStringOption(run, options::measurementLabel); },
     &options::measurementLabel},
    {"replication", [](const Run& run) { return readStringOption(run, options::replicationLabel); },
     &options::replicationLabel},
}};

std::size_t rankOfPredefined(std::string_view name) {
    for (std::size_t rank = 0; rank < predefinedVariables.size(); ++rank) {
        if (predefinedVariables[rank].name == name) return rank;
    }
    return npos;
}

std::vector<Variable> variablesOfSoleRun() { return {{std::string{repetitionName}, "0"}}; }

}  // namespace

Run::Run(std::shared_ptr<const Plan> shared, std::size_t runNumber)
    : plan(std::move(shared)),
      number(runNumber),
      startTime(std::time(nullptr)),
      variables(plan->loops ? plan->loops->variablesOf(number) : variablesOfSoleRun()),
      hasMatched(plan->index.hasPerObjectOptions() ? plan->entries.size() : 0) {
    if (!plan->templates.empty()) substituteEntries();
    startDate = readStartDate(*this);
}

void Run::substituteEntries() {
    substituted = plan->entries;
    for (std::size_t i = 0; i < substituted.size(); ++i) {
        if (!substituted[i].hadVariables) substituted[i].parsed.follow(plan->entries[i].parsed);
    }
    std::vector<bool> done(substituted.size());
    std::size_t totalSize = 0;
    const auto fill = [&](const Plan::Template& form, std::size_t availableRanks) {
        if (done[form.position]) return;
        done[form.position] = true;
        const auto lookUp = [&](std::string_view name) {
            const std::size_t rank = availableRanks == npos ? npos : rankOfPredefined(name);
            if (rank != npos && rank >= availableRanks)
                fail("${{{}}} cannot be used here: it is worked out after this option", name);
            return variable(name);
        };
        blame(plan->entries[form.position], [&] {
            std::string& value = substituted[form.position].value = substitute(form.text, Spelling::Braced, lookUp);
            totalSize += value.size();
            if (totalSize > limits::totalBytes) throwTooMuchText();
        });
    };
    // The options behind predefined variables come first, so that those variables have their values afterwards.
    for (std::size_t rank = 0; rank < predefinedVariables.size(); ++rank) {
        for (const Option* option : {predefinedVariables[rank].source, predefinedVariables[rank].secondSource}) {
            const auto position = option != nullptr ? plan->index.findOption(option->name()) : std::nullopt;
            if (!position) continue;
            for (const Plan::Template& form : plan->templates) {
                if (form.position == *position) fill(form, rank);
            }
        }
    }
    for (const Plan::Template& form : plan->templates) fill(form, npos);
}

const Entry* Run::find(const Option& option, std::string_view name, std::string_view object) const {
    if (!option.spec().perObject) {
        const auto position = plan->index.findOption(name);
        return position ? &entries()[*position] : nullptr;
    }
    PatternSet::Matches matches;
    plan->index.findPerObjectOption(object, name, matches);
    for (const EntryIndex::Position match : matches) {
        if (!hasMatched[match].load(std::memory_order_relaxed)) hasMatched[match] = true;
    }
    return matches.size() > 0 ? &entries()[*std::min_element(matches.begin(), matches.end())] : nullptr;
}

std::string Run::variable(std::string_view name) const {
    for (const Variable& candidate : variables) {
        if (candidate.name == name) return candidate.value;
    }
    if (const std::size_t rank = rankOfPredefined(name); rank != npos) return predefinedVariables[rank].compute(*this);
    std::vector<std::string> names;
    for (const Variable& known : variables) names.push_back(known.name);
    for (const PredefinedVariable& known : predefinedVariables) names.emplace_back(known.name);
    fail("no variable '{}' is defined in section {} or in those that it extends{}", excerpt(name), plan->sectionName,
         suggestNames(name, names));
}

std::string Run::expand(std::string_view text) const {
    return substitute(text, Spelling::Braced, [this](std::string_view name) { return variable(name); });
}

bool isPredefinedVariable(std::string_view name) { return name == repetitionName || rankOfPredefined(name) != npos; }

std::string describeVariables(std::span<const Variable> variables) {
    std::string text;
    for (const Variable& variable : variables) {
        text.append(text.empty() ? "$" : ", $").append(variable.name).append("=").append(variable.value);
    }
    return text;
}

}  // namespace tickwork::ini
