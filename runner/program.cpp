#include <dlfcn.h>
#include <tickwork/config/study.h>
#include <tickwork/core/results.h>
#include <tickwork/core/scheduler.h>
#include <tickwork/core/simulation.h>
#include <tickwork/runner/program.h>
#include <tickwork/runner/result_files.h>
#include <tickwork/runner/result_tables.h>

namespace tickwork {

int runProgram(int argc, const char* const* argv) try {
    std::vector<std::string> files;
    std::vector<CommandLineEntry> entries;
    std::string section = "General";
    for (int i = 1; i < argc; ++i) {
        const std::string word = argv[i];
        if (word == "-c" && i + 1 < argc) {
            section = argv[++i];
        } else if (word == "-l" && i + 1 < argc) {
            if (dlopen(argv[++i], RTLD_NOW | RTLD_GLOBAL) == nullptr) throw Error(dlerror());
        } else if (const std::size_t equals = word.find('='); word.starts_with("--") && equals != std::string::npos) {
            entries.push_back({word.substr(2, equals - 2), word.substr(equals + 1)});
        } else {
            files.push_back(word);
        }
    }
    if (files.empty()) files.emplace_back("omnetpp.ini");
    const IniDocument document = IniDocument::fromFiles(files, entries);
    document.checkOptions();
    const Study study{document, section};
    for (const std::size_t number : study.select("")) {
        Simulation simulation{study.run(number)};
        ResultFiles results{simulation};
        simulation.run();
        simulation.finish();
        results.commit();
        fmt::print("Stopped at t={}: {}\n{} events\n{}", simulation.getTime(), simulation.describeStop(),
                   simulation.getEventNumber(), formatStatistics(simulation.getResults().getData()));
    }
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "Error: {}\n", error.what());
    return 1;
}

}  // namespace tickwork
