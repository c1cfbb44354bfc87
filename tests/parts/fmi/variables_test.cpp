#include <tickwork/config/parameter_lookup.h>

#include "probe.h"

namespace probe {
namespace {

class FmuVariables : public FmuTest {
protected:
    /// An FMU whose output `out` gives back its input `in`.
    std::string packEcho(int version, const std::string& type, const std::string& attributes = "start='0'") {
        Kind kind{version};
        kind.moreVariables = kind.variable(type, "in", 100, "causality='input'", attributes) +
                             kind.variable(type, "out", 200, "causality='output'");
        return pack(kind);
    }
    template <class T>
    std::vector<T> echo(const std::string& file, const std::string& lines, std::optional<T> message = {}) {
        Rig rig{file, "**.step = 1s\nsim-time-limit = 1.5s\n" + lines};
        const tw::Collector<T> out{rig.fmu.output<T>("out")};
        if (message) rig.feed(0s, "in", *message);
        rig.play();
        return out.readAll();
    }
    template <class T>
    void expectCarried(int version, const std::string& type, const std::string& text, T value) {
        const std::string file = packEcho(version, type);
        EXPECT_EQ(echo<T>(file, "", value).at(0), value) << type;
        EXPECT_EQ(echo<T>(file, "**.in = " + text).at(0), value) << type;
    }
    std::string errorOfLines(const std::string& file, const std::string& lines) {
        return errorOf([&] { Rig{file, "**.step = 1s\n" + lines}; });
    }
};

TEST_F(FmuVariables, EveryTypeComesFromAPortOrTheIniFile) {
    for (const int version : {2, 3}) {
        expectCarried(version, "Float64", "0.1", 0.1);
        expectCarried(version, "Int32", "-7", -7);
        expectCarried(version, "Boolean", "true", true);
        expectCarried<std::string>(version, "String", "\"a b\"", "a b");
    }
    expectCarried(2, "Enumeration", "2", 2);
    expectCarried<std::int64_t>(3, "Enumeration", "2", 2);
    expectCarried(3, "Float32", "0.1", 0.1F);
    expectCarried<std::int8_t>(3, "Int8", "-128", -128);
    expectCarried<std::uint8_t>(3, "UInt8", "255", 255);
    expectCarried<std::int16_t>(3, "Int16", "-32768", -32768);
    expectCarried<std::uint16_t>(3, "UInt16", "65535", 65535);
    expectCarried<std::uint32_t>(3, "UInt32", "4294967295", UINT32_MAX);
    expectCarried<std::int64_t>(3, "Int64", "-9007199254740993", -9007199254740993);
    expectCarried<std::uint64_t>(3, "UInt64", "9007199254740993", 9007199254740993);
    expectCarried<std::vector<std::uint8_t>>(3, "Binary", "\"00fF\"", {0, 255});
    EXPECT_THAT(errorOfLines(packEcho(3, "Int8"), "**.in = 128"), mentions("**.in = 128", "from -128 to 127"));
    EXPECT_THAT(errorOfLines(packEcho(3, "Binary"), "**.in = \"0g\""), mentions("hexadecimal"));
}

TEST_F(FmuVariables, AStructuralParameterSizesAnArray) {
    const std::string shape = "<Dimension start='2'/><Dimension valueReference='12'/></Float64>";
    const std::string file = pack(Kind{
        .moreVariables = "<Float64 name='in' valueReference='100' causality='input' start='0 0'>" + shape +
                         "<Float64 name='out' valueReference='200' causality='output' variability='discrete'>" + shape +
                         "<UInt64 name='columns' valueReference='12' causality='structuralParameter' start='1'/>"});
    using Array = std::vector<double>;
    EXPECT_THAT(echo<Array>(file, "", Array{1, 2}), ElementsAre(Array{1, 2}));
    EXPECT_THAT(echo<Array>(file, "**.columns = 2\n**.in = [[1, 2], [3, 4]]"), ElementsAre(Array{1, 2, 3, 4}));
    EXPECT_THAT(errorOfLines(file, "**.in = [1, 2, 3]"), mentions("has 2 elements, not 3"));
    EXPECT_THAT(errorOf([&] { echo<Array>(file, "", Array{1}); }), mentions("'in' has 2 elements", "message has 1"));
    EXPECT_THAT(errorOfLines(file, "**.columns = 1e12"), mentions("'in' is past the limit"));
}

TEST_F(FmuVariables, StartValuesAreConvertedToTheVariablesUnit) {
    const auto convert = [&](const std::string& unit, const std::string& text) {
        return echo<double>(packEcho(3, "Float64", "start='0' unit='" + unit + "'"), "**.in = " + text).at(0);
    };
    EXPECT_EQ(convert("m", "50cm"), 0.5);
    EXPECT_EQ(convert("K", "20degC"), 293.15);
    EXPECT_EQ(convert("Pa", "3Pa"), 3);
    EXPECT_EQ(convert("m/s2", "-9.81"), -9.81);
    EXPECT_THAT(errorOf([&] { convert("m", "2kg"); }), mentions("**.in = 2kg", "kg does not convert to m"));
    EXPECT_THAT(errorOf([&] { convert("m", "2"); }), mentions("needs a unit"));
    EXPECT_THAT(errorOf([&] { convert("m/s2", "2m"); }), mentions("plain number in m/s2"));
}

TEST_F(FmuVariables, AVariableWithTheNameOfOneOfTheModulesParametersGetsAPrefix) {
    const std::string file =
        pack(Kind{.moreVariables = "<Int32 name='step' valueReference='100' causality='parameter' start='1'/>"
                                   "<Int32 name='y' valueReference='200'><Alias name='out'/></Int32>"});
    EXPECT_THAT(echo<int>(file, "**.fmu_step = 5"), ElementsAre(5));
}

TEST_F(FmuVariables, AnUnknownVariableOrAWrongTypeIsNamed) {
    Rig rig{pack(Kind{.moreVariables = "<Clock name='tick' valueReference='50' causality='output'/>"}),
            "**.step = 1s\n**.failat = 1s"};
    EXPECT_THAT(errorOf([&] { rig.fmu.output<int>("second"); }),
                mentions("Bench.fmu", "no variable 'second'", "'seconds'"));
    EXPECT_THAT(errorOf([&] { rig.fmu.input<int>("u"); }), mentions("'u'", "double, not int"));
    EXPECT_THAT(errorOf([&] { rig.fmu.input<double>("x"); }), mentions("no input 'x'", "u, n"));
    EXPECT_THAT(errorOf([&] { rig.fmu.output<double>("u"); }), mentions("'u'", "is an input"));
    EXPECT_THAT(errorOf([&] { rig.fmu.output("tick"); }), mentions("'tick'", "clock"));
    EXPECT_THAT(rig.sim.findUnusedEntries().at(0).message, mentions("failat", "'failAt'"));
}

TEST_F(FmuVariables, TheFmuFindsItsResourcesAndLogsToTheModule) {
    for (const int version : {2, 3}) {
        Rig rig{pack(Kind{version}), "**.step = 1s\nsim-time-limit = 0s\ncmdenv-express-mode = false"};
        rig.sim.setLogSink([&](const tw::Module& module, tw::LogLevel /*level*/, std::string_view text) {
            rig.trace.push_back(fmt::format("{}: {}", module.getName(), text));
        });
        EXPECT_THAT(rig.listen<std::string>("note").play(),
                    ElementsAre("fmu: hello from the probe", "from the resources@0s"));
    }
}

}  // namespace
}  // namespace probe
