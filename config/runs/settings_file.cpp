#include "runs/settings_file.h"

#include <tickwork/config/input_cache.h>
#include <tickwork/config/settings_table.h>

#include "ini_limits.h"
#include "options/option_values.h"
#include "runs/run.h"
#include "text.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace tickwork {
namespace {

constinit SettingsReader::Read readSettings = nullptr;

void requireVariableName(const std::string& name) {
    if (name.empty()) ini::fail("a column has no name; if it is the index of a data frame, leave it out");
    if (!ini::isNameStart(name.front()) || !std::ranges::all_of(name, ini::isNamePart)) {
        ini::fail("the column '{}' needs a variable's name: a letter, then letters, digits and _", ini::excerpt(name));
    }
    if (ini::isPredefinedVariable(name)) ini::fail("'{}' is a predefined variable; give the column another name", name);
}

/// The letter case of a heading makes no difference in other tables. Here the column would be ignored in silence.
void requireSameCase(const std::string& name, const std::vector<ini::Iteration>& iterations) {
    if (std::ranges::count(iterations, name, &ini::Iteration::name) > 0) return;
    const auto lower = [](unsigned char c) { return std::tolower(c); };
    for (const ini::Iteration& iteration : iterations) {
        if (std::ranges::equal(name, iteration.name, {}, lower, lower))
            ini::fail("the column '{}' and the variable '{}' differ only in case; spell them alike", name,
                      iteration.name);
    }
}

}  // namespace

SettingsReader::SettingsReader(Read read) { readSettings = read; }

void ini::addSettingsFile(const Entry& entry, std::vector<Iteration>& iterations) {
    if (entry.hadVariables) entry.fail("it defines variables, and so cannot use any");
    if (readSettings == nullptr) entry.fail("this program has no reader of CSV files");
    std::vector<Iteration> columns;
    blame(entry, [&] {
        std::set<std::string> names;
        const std::string path = resolveInputPath(entry.location.file ? *entry.location.file : "", readString(entry));
        for (SettingsColumn& column : readSettings(path)) {
            requireVariableName(column.name);
            requireSameCase(column.name, iterations);
            if (!names.insert(column.name).second) fail("two columns are called '{}'", column.name);
            const std::string leader = columns.empty() ? "" : columns.front().name;
            columns.push_back({std::move(column.name), std::move(column.values), leader, &entry, true});
        }
        std::erase_if(iterations, [&](const Iteration& iteration) { return names.contains(iteration.name); });
        if (columns.size() + iterations.size() > limits::iterationVariables) {
            fail("there are more iteration variables than the limit of {}", limits::iterationVariables);
        }
    });
    iterations.insert(iterations.begin(), columns.begin(), columns.end());
}

}  // namespace tickwork
