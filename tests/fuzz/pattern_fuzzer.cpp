// The first line of the input is a text, and each further one a pattern. The index of all the patterns must agree
// with a plain matcher on every one of them.

#include "config/reference_matcher.h"
#include "patterns/pattern_set.h"

#include <tickwork/config/error.h>

#include <cstdlib>
#include <sstream>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
    using tickwork::ini::PatternSet;
    std::istringstream lines{std::string{data, size}};
    std::string text;
    std::getline(lines, text);

    PatternSet set;
    std::vector<bool> expected;
    for (std::string pattern; std::getline(lines, pattern);) {
        try {
            set.add(pattern, static_cast<PatternSet::Id>(expected.size()));
        } catch (const tickwork::Error&) {
            continue;
        }
        expected.push_back(support::matchesByTheBook(pattern, text));
    }
    set.seal();

    PatternSet::Matches matches;
    set.findAll(text, matches);
    std::vector<bool> found(expected.size());
    for (const PatternSet::Id id : matches) found[id] = true;
    if (found != expected) std::abort();
    if (matches.size() > 0 && !set.mayMatchSuffix(text.substr(text.size() / 2))) std::abort();
    return 0;
}
