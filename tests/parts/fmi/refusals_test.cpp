#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "probe.h"

namespace probe {
namespace {

class FmuRefusals : public FmuTest {
protected:
    static std::string refusalOf(const std::string& file) {
        return errorOf([&] { Rig{file, "**.step = 1s"}; });
    }
    std::string refusalOfBytes(const std::string& bytes) {
        std::ofstream{folder / "changed.fmu", std::ios::binary} << bytes;
        return refusalOf(folder / "changed.fmu");
    }
    std::string refusalWith(const std::string& name, const std::string& content) {
        Files files = Kind{}.files();
        files[name] = content;
        return refusalOf(pack(files));
    }
    std::string refusalOfDescription(const std::string& part, const std::string& replacement) {
        std::string xml = Kind{}.describe();
        return refusalWith("modelDescription.xml", xml.replace(xml.find(part), part.size(), replacement));
    }
};

TEST_F(FmuRefusals, ADamagedArchive) {
    std::string bytes = readFile(pack(Kind{}));
    EXPECT_THAT(refusalOf(folder / "missing.fmu"), mentions("missing.fmu"));
    EXPECT_THAT(refusalOfBytes(""), mentions("changed.fmu", "empty"));
    EXPECT_THAT(refusalOfBytes(bytes.substr(0, bytes.size() / 2)), mentions("changed.fmu", "damaged"));
    bytes[bytes.find("from the resources")] = 'F';
    EXPECT_THAT(refusalOfBytes(bytes), mentions("damaged", "note.txt", "CRC"));
    EXPECT_THAT(refusalOf(pack(Files{{"readme", "text"}})), mentions("no modelDescription.xml"));
    EXPECT_THAT(refusalOfDescription("</ModelVariables>", "\n"), mentions("modelDescription.xml is damaged in line 2"));
    EXPECT_THAT(refusalWith("binaries/" PLATFORM "/probe.so", "text"), mentions("binary cannot be loaded"));
}

TEST_F(FmuRefusals, APathThatLeadsOut) {
    const std::string outside = folder / "outside";
    for (const std::string& name :
         {std::string{"resources/../../../outside"}, std::string{R"(resources\..\..\..\outside)"}, outside}) {
        EXPECT_THAT(refusalWith(name, "text"), mentions(name, "leads out of the archive"));
        EXPECT_FALSE(std::filesystem::exists(outside));
    }
}

TEST_F(FmuRefusals, ASizePastTheLimitOrPastTheStatedOne) {
    const auto stateSize = [&](std::uint32_t size) {
        std::string bytes = readFile(pack(Kind{}));
        // In the central directory, an entry's unpacked size lies 22 bytes before its name.
        std::memcpy(&bytes[bytes.rfind("resources/deep") - 22], &size, sizeof size);
        return refusalOfBytes(bytes);
    };
    EXPECT_THAT(stateSize(UINT32_MAX - 1), mentions("past the limit of 4 GiB"));
    EXPECT_THAT(stateSize(3), mentions("damaged", "note.txt"));
}

TEST_F(FmuRefusals, AnFmuOfAnotherKind) {
    EXPECT_THAT(
        refusalOf(pack(Files{{"modelDescription.xml", Kind{}.describe()}, {"binaries/x86_64-windows/probe.dll", ""}})),
        mentions("no binary for this platform", PLATFORM, "x86_64-windows"));
    EXPECT_THAT(refusalOfDescription("CoSimulation", "ModelExchange"), mentions("model exchange only"));
    EXPECT_THAT(refusalOfDescription("'3.0'", "'1.0'"), mentions("version 1.0"));
    EXPECT_THAT(
        refusalOfDescription(
            "</ModelVariables>",
            "<Clock name='c' valueReference='50' causality='input' intervalVariability='constant'/></ModelVariables>"),
        mentions("clock 'c'"));
}

TEST_F(FmuRefusals, AStepThatIsMissingOrZero) {
    EXPECT_THAT(errorOf([&] { Rig{pack(Kind{}), ""}; }), mentions("Bench.fmu.step has no value"));
    EXPECT_THAT(errorOf([&] { Rig{pack(Kind{}), "**.step = 0s"}; }), mentions("Bench.fmu.step must be above zero"));
}

TEST_F(FmuRefusals, ASecondInstanceWhereOnlyOneIsAllowed) {
    const std::string file = pack(Kind{.capabilities = "canBeInstantiatedOnlyOncePerProcess"});
    for (int run = 0; run < 2; ++run) {
        Rig rig{file, "**.step = 1s"};
        EXPECT_THAT(errorOf([&] { rig.bench.add<tw::Fmu>("other"); }), mentions("only once per process"));
    }
}

TEST_F(FmuRefusals, ADiscardOrAnErrorEndsTheRunWithTheFmusWords) {
    for (const int version : {2, 3}) {
        for (const auto& [status, word] : {std::pair{2, "discarded"}, {3, "had an error"}}) {
            Rig rig{pack(Kind{version}), fmt::format("**.step = 1s\n**.failAt = 2.5s\n**.failure = {}", status)};
            EXPECT_THAT(errorOf([&] { rig.play(); }),
                        mentions("Bench.fmu", word, "from 2s to 3s", "the solver gave up"));
        }
    }
}

TEST_F(FmuRefusals, EvenAKilledProcessLeavesNothingBehind) {
    const std::string file = pack(Kind{});
    const pid_t child = ::fork();
    if (child == 0) {
        const Rig rig{file, "**.step = 1s"};
        std::raise(is_empty(unpacked) ? SIGTERM : SIGKILL);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(WTERMSIG(status), SIGKILL);
    for (int attempt = 0; attempt < 3000 && !is_empty(unpacked); ++attempt) std::this_thread::sleep_for(10ms);
}

}  // namespace
}  // namespace probe
