#include "queries.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/parameter_lookup.h>
#include <tickwork/config/study.h>
#include <tickwork/embedding/simulation.h>

#include "console.h"
#include "named_choice.h"
#include "network_text.h"

namespace tickwork::detail {
namespace {

/// The runs that `-c` and `-r` select.
struct QueriedRuns {
    QueriedRuns(const Arguments& arguments, const IniDocument& iniDocument)
        : document(iniDocument),
          section(arguments.section.value_or("General")),
          study(document, section),
          numbers(study.select(arguments.runFilter.value_or(""))) {}

    IniDocument document;
    std::string section;
    Study study;
    std::vector<std::size_t> numbers;
};

void printRunCounts(const IniDocument& document) {
    for (const std::string& section : document.sectionNames()) {
        fmt::print("Config {}: {}\n", section, Study{document, section}.runCount());
    }
}

void printRunCount(const QueriedRuns& runs) { fmt::print("{}\n", runs.numbers.size()); }

void printRunNumbers(const QueriedRuns& runs) {
    for (const std::size_t number : runs.numbers) fmt::print(" {}", number);
    fmt::print("\n");
}

enum class EntriesShown { None, WithVariables, All };

template <EntriesShown shown>
void printRuns(const QueriedRuns& runs) {
    for (const std::size_t& number : runs.numbers) {
        const Config run = runs.study.run(number);
        fmt::print("Run {}: {}\n", number, run.describeIteration());
        if (shown == EntriesShown::None) continue;
        for (const Entry& entry : run.entries()) {
            if (shown == EntriesShown::All || entry.hadVariables) fmt::print("\t{} = {}\n", entry.key, entry.value);
        }
        if (&number != &runs.numbers.back()) fmt::print("\n");
    }
}

void printInheritance(const QueriedRuns& runs) {
    for (const std::string& section : runs.document.chain(runs.section)) {
        fmt::print("{}{}\n", section == "General" ? "" : "Config ", section);
    }
}

/// Builds the network of the first run, and neither initialises nor runs it.
template <void (*print)(const Module&)>
void printNetwork(const QueriedRuns& runs) {
    if (runs.numbers.empty()) throw Error("no run is selected, so there is no network to show");
    const Config run = runs.study.run(runs.numbers.front());
    Simulation simulation{run};
    print(simulation.build());
    for (const Finding& finding : simulation.findUnusedEntries()) printWarning(finding.message);
    if (runs.numbers.size() > 1) {
        printAside(fmt::format("This is run {} ({}); -r chooses another.\n", run.runNumber(), run.describeIteration()));
    }
}

void printOptionValue(const QueriedRuns& runs, const std::string& option) {
    if (runs.numbers.size() != 1) {
        throw Error(fmt::format("-e {} needs exactly one run, and {} are selected; choose one with -r", option,
                                runs.numbers.size()));
    }
    fmt::print("{}\n", runs.study.run(runs.numbers.front()).getOptionText(option));
}

}  // namespace

bool answerQuery(const Arguments& arguments, const IniDocument& document) {
    if (arguments.countsRuns) {
        printRunCounts(document);
    } else if (arguments.query) {
        const auto print = choose<void (*)(const QueriedRuns&)>("query", *arguments.query,
                                                                {{"numruns", printRunCount},
                                                                 {"runnumbers", printRunNumbers},
                                                                 {"runs", printRuns<EntriesShown::None>},
                                                                 {"rundetails", printRuns<EntriesShown::WithVariables>},
                                                                 {"runconfig", printRuns<EntriesShown::All>},
                                                                 {"sectioninheritance", printInheritance},
                                                                 {"params", printNetwork<printParameters>},
                                                                 {"topology", printNetwork<printTopology>}});
        print({arguments, document});
    } else if (arguments.optionToShow) {
        printOptionValue({arguments, document}, *arguments.optionToShow);
    } else {
        return false;
    }
    return true;
}

}  // namespace tickwork::detail
