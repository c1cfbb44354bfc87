// The input is an ini file, whose first line also serves as a run filter. Anything but an Error is a finding.

#include <tickwork/config/error.h>
#include <tickwork/config/parameter_lookup.h>
#include <tickwork/config/study.h>

#include <cstdlib>

namespace tw = tickwork;

namespace {

void ignoringErrors(const auto& action) {
    try {
        action();
    } catch (const tw::Error&) {  // NOLINT(bugprone-empty-catch): refusing bad input is right
    }
}

void exercise(const tw::Config& config) {
    ignoringErrors([&] { config.checkImplemented(); });
    ignoringErrors([&] { config.getOptionText("output-scalar-file"); });
    ignoringErrors([&] { config.variable("seedset"); });
    tw::ParameterLookup lookup{config};
    for (const char* name : {"count", "label"}) {
        const tw::Entry* entry = lookup.find("Net.host[1].app", name, true);
        if (entry == nullptr) continue;
        if (!lookup.mayAssign(name)) std::abort();
        ignoringErrors([&] { entry->expression().evaluate(); });
    }
    lookup.findUnused({"count", "label"});
}

/// Includes may only name files in the working directory.
bool mayLeaveDirectory(std::string_view text) {
    return text.find('/') != std::string_view::npos &&
           (text.find("include") != std::string_view::npos || text.find('\\') != std::string_view::npos);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
    const std::string_view text{data, size};
    if (mayLeaveDirectory(text)) return 0;
    ignoringErrors([&] {
        const auto document = tw::IniDocument::fromString(text);
        ignoringErrors([&] { document.checkOptions(); });
        for (const std::string& section : document.sectionNames()) {
            const tw::Study study{document, section};
            if (study.runCount() == 0) continue;
            exercise(study.run(0));
            exercise(study.run(study.runCount() - 1));
            if (study.runCount() < 20) ignoringErrors([&] { study.select(text.substr(1, text.find('\n') - 1)); });
        }
    });
    return 0;
}
