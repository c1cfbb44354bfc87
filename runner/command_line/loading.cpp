#include "loading.h"

#include <fmt/format.h>
#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>
#include <tickwork/config/study.h>
#include <tickwork/model/registry.h>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "libraries.h"
#include "model_compiler.h"

namespace tickwork::detail {
namespace {

constexpr const char* defaultIniFile = "omnetpp.ini";

const Option loadLibsOption{
    {.name = "load-libs",
     .type = OptionType::Custom,
     .doc = "Libraries to load as with -l, separated by blanks and relative to the ini file. Only in General."}};

/// As in OMNeT++, "dir/name" may stand for "dir/libname.so". A bare name that is not in `folder` is left to the
/// dynamic linker's search.
std::string findLibrary(const std::filesystem::path& folder, const std::filesystem::path& name) {
    const std::string file = name.filename();
    const std::filesystem::path withAffixes = name.parent_path() / ("lib" + file + ".so");
    for (const std::filesystem::path& candidate : {name, withAffixes, name.parent_path() / (file + ".so")}) {
        std::error_code ignored;
        if (is_regular_file(folder / candidate, ignored)) return absolute(folder / candidate);
    }
    if (name.has_parent_path()) return folder / name;
    return file.find(".so") != std::string::npos ? name : withAffixes;
}

void loadLibrary(const std::filesystem::path& folder, const std::string& name) {
    if (const auto failure = os::loadLibrary(findLibrary(folder, name))) {
        throw Error(fmt::format("cannot load the library '{}': {}", name, *failure));
    }
}

void loadListedLibraries(const Entry& entry) {
    const std::filesystem::path iniFile = entry.location.file ? *entry.location.file : "";
    std::istringstream names{entry.value};
    for (std::string name; names >> std::quoted(name);) {
        blame(entry, [&] { loadLibrary(iniFile.parent_path(), name); });
    }
}

}  // namespace

void compileSources(Arguments& arguments) {
    if (arguments.sources.empty()) return;
    const bool isForDebugger = arguments.tool && arguments.tool->flag == "gdb";
    arguments.libraries.push_back(
        compileModel(std::exchange(arguments.sources, {}), isForDebugger ? BuildFor::Debugger : BuildFor::Speed));
}

void loadLibraries(const Arguments& arguments) {
    for (const std::string& name : arguments.libraries) loadLibrary({}, name);
}

bool hasIniFile(const Arguments& arguments) {
    return !arguments.files.empty() || std::filesystem::exists(defaultIniFile);
}

IniDocument loadDocument(const Arguments& arguments) {
    const auto namesNetwork = [](const CommandLineEntry& entry) { return entry.key == options::network.name(); };
    const bool hasFile = hasIniFile(arguments);
    if (!hasFile && std::ranges::none_of(arguments.entries, namesNetwork)) {
        throw Error(fmt::format("there is no {} in this folder; name an ini file, or see --help", defaultIniFile));
    }
    const auto files = arguments.files.empty() && hasFile ? std::vector<std::string>{defaultIniFile} : arguments.files;
    IniDocument document = IniDocument::fromFiles(files, arguments.entries);
    const Config startup = Study::startupConfig(document);
    if (const Entry* libraries = startup.find(loadLibsOption)) {
        loadListedLibraries(*libraries);
        // What a key on the command line means depends on the options that are declared by now.
        if (!arguments.entries.empty()) document = IniDocument::fromFiles(files, arguments.entries);
    }
    ClassRegistration::requireOneLibraryEach();
    document.checkOptions();
    return document;
}

}  // namespace tickwork::detail
