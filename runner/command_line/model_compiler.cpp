#include "model_compiler.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/processor.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/program_options/parsers.hpp>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <map>
#include <sstream>

#include "build_step.h"

namespace tickwork::detail {
namespace {

using CommandWords = std::vector<std::string>;

std::string readEnvironment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

CommandWords splitVariable(const char* name) { return boost::program_options::split_unix(readEnvironment(name)); }

CommandWords operator+(CommandWords first, const CommandWords& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Empty if there is no such program.
std::filesystem::path findOnPath(const std::filesystem::path& program) {
    std::istringstream folders{program.has_parent_path() ? "." : readEnvironment("PATH")};
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (::access((folder / program).c_str(), X_OK) == 0 && is_regular_file(folder / program)) {
            return canonical(folder / program);
        }
    }
    return {};
}

/// The compiler, and how it builds models for this Tickwork.
struct Toolchain {
    explicit Toolchain(BuildFor purpose) : compiler(splitVariable("CXX")) {
        if (compiler.empty()) compiler = {"clang++"};
        identifyCompiler();
        readTickworksFlags();
        const CommandWords optimisation = purpose == BuildFor::Speed ? CommandWords{"-O2"} : CommandWords{"-O0", "-g"};
        compileFlags = CommandWords{"-std=c++20", "-pthread", "-fPIC", "-fno-semantic-interposition", "-fno-plt"} +
                       compileFlags + optimisation + splitVariable("CXXFLAGS");
        // A precompiled header of GCC forgets which warnings it had switched off.
        compileFlags.emplace_back(isClang ? "-fpch-instantiate-templates" : "-Wno-invalid-offsetof");
    }

    /// CXX may have several programs in it, as in "ccache clang++".
    void identifyCompiler() {
        if (findOnPath(compiler.front()).empty()) {
            throw Error(
                fmt::format("there is no compiler '{}' for the model's source; install the package '{}', or "
                            "name another compiler in the variable CXX",
                            compiler.front(), compiler.front().starts_with("g++") ? "g++" : "clang"));
        }
        for (const std::string& word : compiler) {
            const std::filesystem::path program = findOnPath(word);
            if (program.empty()) continue;
            isClang |= (word + program.filename().native()).find("clang") != std::string::npos;
            identity += fmt::format("{} {} {}\n", program.native(), file_size(program),
                                    last_write_time(program).time_since_epoch().count());
        }
        for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
            identity += readEnvironment(name) + '\n';
    }

    /// Reads the file that model_flags.cmake writes. In it, $ORIGIN stands for the library's folder.
    void readTickworksFlags() {
        Dl_info library{};
        ::dladdr(reinterpret_cast<void*>(&compileModel), &library);
        const std::filesystem::path folder = std::filesystem::canonical(library.dli_fname).parent_path();
        const std::filesystem::path path = folder / "tickwork/model-flags.txt";
        std::ifstream file{path};
        if (!file) throw Error(fmt::format("cannot compile a model, as the installation lacks '{}'", path.native()));
        for (std::string line; std::getline(file, line);) {
            boost::replace_all(line, "$ORIGIN", folder.native());
            if (mainHeader.empty()) {
                mainHeader = line;
            } else if (!line.empty()) {
                (line.starts_with("-I") || line.starts_with("-D") ? compileFlags : linkFlags).push_back(line);
            }
        }
        // A build folder may lack this library. The linker drops it from a model that uses no FMU.
        if (exists(folder / "libtickwork_fmi.so")) linkFlags.emplace_back("-ltickwork_fmi");
    }

    CommandWords compiler;
    bool isClang = false;
    std::string identity;  ///< Changes whenever the same command might give another result.
    std::string mainHeader;
    CommandWords compileFlags;
    CommandWords linkFlags;
};

/// The folders that a command names with one of these flags, as in "-Ia" or "-I a", and those of a variable like PATH.
CommandWords listFolders(const CommandWords& command, std::initializer_list<std::string_view> flags,
                         const std::string& variable) {
    CommandWords folders;
    std::istringstream parts{variable};
    for (std::string folder; std::getline(parts, folder, ':');) {
        if (!folder.empty()) folders.push_back(folder);
    }
    for (std::size_t i = 0; i < command.size(); ++i) {
        for (const std::string_view flag : flags) {
            if (!command[i].starts_with(flag)) continue;
            const bool isApart = command[i] == flag && i + 1 < command.size();
            folders.push_back(isApart ? command[i + 1] : command[i].substr(flag.size()));
        }
    }
    return folders;
}

/// Maps each source's absolute path to its name as it was typed. Every job takes the sources' locks in the map's order,
/// so two jobs cannot deadlock.
std::map<std::filesystem::path, std::string> locateSources(const std::vector<std::string>& sources) {
    std::map<std::filesystem::path, std::string> located;
    for (const std::string& source : sources) {
        if (!std::filesystem::is_regular_file(source)) throw Error(fmt::format("there is no source file '{}'", source));
        const bool looksLikeFlag = source.starts_with('-') || source.starts_with('@');
        located.emplace(std::filesystem::absolute(source).lexically_normal(), looksLikeFlag ? "./" + source : source);
    }
    return located;
}

}  // namespace

bool isModelSource(std::string_view file) {
    return file.ends_with(".cpp") || file.ends_with(".cc") || file.ends_with(".cxx");
}

std::string compileModel(const std::vector<std::string>& sources, BuildFor purpose) {
    using Tool = BuildStep::Tool;
    const auto located = locateSources(sources);
    const Toolchain tools{purpose};
    const CommandWords compile = tools.compiler + tools.compileFlags;
    const std::filesystem::path cache = openBuildCache();
    pruneBuildCache(cache);

    const CommandWords headerFolders =
        listFolders(compile, {"-I", "-iquote", "-isystem", "-idirafter"},
                    readEnvironment("CPATH") + ':' + readEnvironment("CPLUS_INCLUDE_PATH")) +
        CommandWords{"/usr/local/include", "/usr/include"};

    // Both compilers take "x.h.gch" in the place of "x.h".
    CommandWords precompile = compile + CommandWords{"-x", "c++-header", tools.mainHeader};
    if (!tools.isClang) precompile.emplace_back("-w");  // GCC warns of the header's "#pragma once".
    const std::string header =
        BuildStep{cache,
                  {Tool::Compiler, precompile, tools.identity, ".h.gch", "compile Tickwork's headers", headerFolders}}
            .finish()
            .replace_extension();

    CommandWords objects;
    std::deque<BuildStep> running;
    const auto finishAllBut = [&](std::size_t count) {
        for (; running.size() > count; running.pop_front()) objects.push_back(running.front().finish());
    };
    for (const auto& [path, source] : located) {
        finishAllBut(cpu::countUsableCores() - 1);
        running.emplace_back(
            cache, BuildStep::Recipe{Tool::Compiler, compile + CommandWords{"-include", header, "-c", source},
                                     tools.identity + path.native(), ".o", fmt::format("compile '{}'", source),
                                     headerFolders + CommandWords{path.parent_path()}});
    }
    finishAllBut(0);

    const CommandWords link = tools.compiler + CommandWords{"-shared", "-pthread", "-Wl,--build-id"} +
                              splitVariable("CXXFLAGS") + objects + splitVariable("LDFLAGS") + tools.linkFlags;
    const CommandWords libraryFolders = listFolders(link, {"-L"}, readEnvironment("LIBRARY_PATH"));
    return BuildStep{cache, {Tool::Linker, link, tools.identity, ".so", "link the model", libraryFolders}}.finish();
}

}  // namespace tickwork::detail
