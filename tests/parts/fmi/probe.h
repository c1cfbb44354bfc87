#pragma once

#include <tickwork/fmi.h>
#include <zip.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "support/kernel_test.h"

namespace probe {

using Files = std::map<std::string, std::string>;

inline std::string readFile(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream{path, std::ios::binary}.rdbuf();
    return bytes.str();
}

/// What the archive of probe_fmu.cpp says of it.
struct Kind {
    int version = 3;
    std::string habits = {};
    std::string capabilities = {};  ///< The flags that are true, with blanks between them.
    std::string moreVariables = {};

    std::string variable(std::string type, const std::string& name, int reference, const std::string& role,
                         const std::string& value = {}) const {
        const std::string common = fmt::format("name='{}' valueReference='{}' {}", name, reference, role);
        if (version == 3) return fmt::format("<{} {} {}/>", type, common, value);
        type = type == "Float64" ? "Real" : type == "Int32" ? "Integer" : type;
        return fmt::format("<ScalarVariable {}><{} {}/></ScalarVariable>", common, type, value);
    }
    std::string describe() const {
        std::string flags;
        std::istringstream words{capabilities};
        for (std::string word; words >> word;) flags += " " + word + "='true'";
        const std::string input = "causality='input'";
        const std::string output = "causality='output'";
        const std::string parameter = "causality='parameter' variability='fixed'";
        return fmt::format(
            "<fmiModelDescription fmiVersion='{0}.0' modelName='Probe' guid='{1}' instantiationToken='{1}'>"
            "<CoSimulation modelIdentifier='probe'{2}/>"
            "<UnitDefinitions><Unit name='K'><DisplayUnit name='degC' offset='-273.15'/></Unit></UnitDefinitions>"
            "<ModelVariables>{3}</ModelVariables></fmiModelDescription>",
            version, habits, flags,
            variable("Float64", "time", 0, "causality='independent'") +
                variable("Float64", "u", 1, input, "start='0'") +
                variable("Float64", "drive.k", 2, "causality='parameter' variability='tunable'",
                         "start='0' unit='m/s'") +
                variable("Float64", "x", 3, output + " initial='exact'", "start='0' unit='m'") +
                variable("Float64", "failAt", 4, parameter, "start='INF' unit='s'") +
                variable("Float64", "endAt", 5, parameter, "start='INF' unit='s'") +
                variable("Int32", "seconds", 6, output) + variable("Int32", "steps", 7, "") +
                variable("Int32", "n", 8, input + " variability='discrete'", "start='0'") +
                variable("Int32", "twice", 9, output) + variable("Int32", "failure", 10, parameter, "start='0'") +
                variable("String", "note", 11, output) + moreVariables);
    }
    Files files() const {
        return {{"modelDescription.xml", describe()},
                {version == 2 ? "binaries/linux64/probe.so" : "binaries/" PLATFORM "/probe.so", readFile(PROBE_BINARY)},
                {"resources/deep/note.txt", "from the resources"}};
    }
};

inline const std::string variableStep = " canHandleVariableCommunicationStepSize";
inline const std::string savesState =
    " canGetAndSetFMUState canSerializeFMUState canGetAndSetFMUstate canSerializeFMUstate";
inline const std::string returnsEarly = " mightReturnEarlyFromDoStep";
inline const std::string eventMode = " hasEventMode";

/// Notes each message as "value@time".
template <class T>
struct Listener : tw::Module {
    explicit Listener(Trace* trace) : heard(trace) {}
    void hear(T value) { heard->push_back(fmt::format("{}@{}", value, simTime().sinceEpoch())); }

    tw::Input<T> in{this, "in", &Listener::hear};
    Trace* heard;
    TICKWORK_STATE()
};

/// A network that only holds what a test adds.
struct Bench : tw::Module {
    bool isParallelSafe() const override { return true; }
};

/// A simulation of one FMU.
struct Rig {
    Rig(const std::string& file, const std::string& lines)
        : sim(ini(lines + fmt::format("\n**.file = \"{}\"", file))) {}

    template <class T>
    Rig& listen(const std::string& output) {
        tw::Module::connect(fmu.output<T>(output), bench.add<Listener<T>>(output, &trace).in);
        return *this;
    }
    template <class T>
    Rig& feed(tw::Duration time, const std::string& input, T value) {
        bench.scheduleAfter(time, fmu.input<T>(input), std::move(value));
        return *this;
    }
    Trace play() {
        sim.run();
        sim.finish();
        return trace;
    }

    Trace trace;
    tw::Simulation sim;
    Bench& bench = sim.build<Bench>();
    tw::Fmu& fmu = bench.add<tw::Fmu>("fmu");
};

/// Gives each test a folder for its archives, and checks that nothing unpacked is left behind.
class FmuTest : public testing::Test {
protected:
    FmuTest() {
        create_directories(unpacked);
        ::setenv("TMPDIR", unpacked.c_str(), 1);
    }
    ~FmuTest() override {
        EXPECT_TRUE(is_empty(unpacked));
        ::setenv("TMPDIR", folder.parent_path().c_str(), 1);
        remove_all(folder);
    }

    std::string pack(const Files& files) const {
        const std::filesystem::path path = folder / "probe.fmu";
        zip_t* zip = zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
        for (const auto& [name, bytes] : files) {
            const auto index =
                zip_file_add(zip, name.c_str(), zip_source_buffer(zip, bytes.data(), bytes.size(), 0), 0);
            zip_set_file_compression(zip, index, ZIP_CM_STORE, 0);
        }
        EXPECT_EQ(zip_close(zip), 0);
        return path;
    }
    std::string pack(const Kind& kind) const { return pack(kind.files()); }

    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / fmt::format("fmu-test-{}", ::getpid());
    const std::filesystem::path unpacked = folder / "with blank";
};

}  // namespace probe
