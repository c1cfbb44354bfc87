// A restored run reads its data files again.
#include <tickwork/config/input_cache.h>

#include "checkpoint_test.h"

namespace {

struct Reader : tw::Module {
    void initialize() override { tick.schedulePeriodic(1s, 1s); }
    void read() {
        sum += draw() + early.row(0).get<double>("x");
        if (simTime() == tw::SimTime{1s} || simTime() == tw::SimTime{5s})
            sum += tw::Table{this, file().parent_path() / "late.csv"}.row(0).get<double>("x");
    }

    tw::Param<std::filesystem::path> file{this, "file"};
    tw::Table early{this, file()};
    tw::VolatileParam<double> draw{this, "draw"};
    tw::Timer tick{this, "tick", &Reader::read};
    double sum = 0;
    TICKWORK_STATE(sum)
};

struct DataFiles : support::CheckpointTest {
    DataFiles() {
        std::filesystem::create_directory(home);
        writeFile(home + "/early.csv", "x\n1\n");
        writeFile(home + "/drawn.csv", "x\n10\n");
        writeFile(home + "/late.csv", "x\n100\n");
        writeIni("drawn.csv");
        Reading run{home};
        run.sim.runUntil(2s);
        run.sim.save(file);
    }
    void writeIni(std::string_view drawn) const {
        writeFile(home + "/omnetpp.ini",
                  fmt::format("[General]\nsim-time-limit = 5s\n*.file = 'early.csv'\n*.draw = empirical('{}', 'x')\n",
                              drawn));
    }

    struct Reading {
        explicit Reading(const std::string& place) : sim(tw::Config::fromFile(place + "/omnetpp.ini")) {}
        tw::Simulation sim;
        Reader& reader = sim.build<Reader>();
    };
    double goOnIn(const std::string& place) const {
        Reading run{place};
        run.sim.restore(file);
        run.sim.run();
        return run.reader.sum;
    }

    const std::string home = folder + "/home";
};

TEST_F(DataFiles, OneThatHasChangedIsRefusedByNameAlsoInACopyOfTheFolder) {
    const std::string copy = folder + "/copy";
    std::filesystem::copy(home, copy);
    for (const std::string& place : {home, copy}) {
        EXPECT_EQ(goOnIn(place), 255);
        for (const char* name : {"/early.csv", "/drawn.csv", "/late.csv"}) {
            const std::string before = readFile(place + name);
            writeFile(place + name, "x\n7\n");
            EXPECT_THAT(errorOf([&] { goOnIn(place); }), mentions("cannot restore", place + name, "has changed"));
            writeFile(place + name, before);
        }
    }
}

TEST(Digest, IsTheCheckValueOfItsStandard) { EXPECT_EQ(tw::formatChecksum("123456789"), "6c40df5f0b497347"); }

TEST_F(DataFiles, OneThatIsYetToBeReadAgainStaysWatched) {
    Reading run{home};
    run.sim.restore(file);
    run.sim.save(file);
    writeFile(home + "/late.csv", "x\n7\n");
    EXPECT_THAT(errorOf([&] { run.sim.run(); }), mentions("late.csv", "has changed"));
    EXPECT_THAT(errorOf([&] { goOnIn(home); }), mentions("cannot restore", "late.csv"));
}

TEST_F(DataFiles, AVolatileParameterMayNameAnother) {
    std::filesystem::remove(home + "/drawn.csv");
    writeFile(home + "/other.csv", "x\n20\n");
    writeIni("other.csv");
    EXPECT_EQ(goOnIn(home), 285);
}

}  // namespace
