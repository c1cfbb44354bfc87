#include "parts/input_data/data_folder.h"

#include <fmt/ranges.h>
#include <tickwork/config/ini_function.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace {

/// Notes when its customers arrive.
struct Door : tw::Module {
    void initialize() override { next.scheduleAfter(gap()); }
    void arrive() {
        times.push_back(simTime().sinceEpoch());
        next.scheduleAfter(gap());
    }
    tw::VolatileParam<tw::Duration> gap{this, "gap"};
    tw::Timer next{this, &Door::arrive};
    std::vector<tw::Duration> times;
};

struct Town : tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override {
        for (Door& door : addVector<Door>("door", 4)) doors.push_back(&door);
    }
    std::vector<const Door*> doors;
};

class DrawsTest : public support::DataFolderTest {
protected:
    std::vector<tw::Duration> timesOf(const std::string& gap, const std::string& limit) const {
        tw::Simulation sim{configOf("*.gap = " + gap + "\nsim-time-limit = " + limit)};
        const Door& door = sim.build<Door>();
        sim.run();
        return door.times;
    }
    std::map<tw::Duration, double> sharesOf(const std::string& gap) const {
        tw::Simulation sim{configOf("*.gap = " + gap)};
        const Door& door = sim.build<Door>();
        std::map<tw::Duration, double> shares;
        for (int i = 0; i < draws; ++i) shares[door.gap()] += 1.0 / draws;
        return shares;
    }
    static auto share(tw::Duration value, double p) {
        return testing::Pair(value, testing::DoubleNear(p, 4 * std::sqrt(p * (1 - p) / draws)));
    }

    static constexpr int draws = 20'000;
};

TEST_F(DrawsTest, EmpiricalDrawsRowsEvenlyOrByWeight) {
    write("t.csv", "minutes,wait [s],cases\n5,0.1,1\n5,0.2,0\n7.5,0.3,6\n20,1min,3\n");
    EXPECT_THAT(sharesOf("empirical('t.csv', 'minutes') * 1min"),
                ElementsAre(share(5min, 0.5), share(450s, 0.25), share(20min, 0.25)));
    EXPECT_THAT(sharesOf("empirical('t.csv', 'wait', 'cases')"),
                ElementsAre(share(100ms, 0.1), share(300ms, 0.6), share(1min, 0.3)));
    EXPECT_NE(timesOf("empirical('t.csv', 'wait', 1)", "1h"), timesOf("empirical('t.csv', 'wait')", "1h"));
}

TEST_F(DrawsTest, ArrivalsArePoissonInEveryStep) {
    const std::vector<double> means{0, 0.25, 6, 0, 0, 1.5, 0};
    write("r.csv", fmt::format("patients\n{}\n", fmt::join(means, "\n")));
    constexpr std::size_t periods = 4000;
    std::vector<double> counts(periods * means.size());
    double early = 0;
    const auto times = timesOf("arrivals('r.csv', 'patients', 1h)", fmt::format("{}h", counts.size()));
    for (const tw::Duration time : times) {
        ++counts.at(static_cast<std::size_t>(time.to<std::chrono::hours>().count()));
        if (time % 1h < 15min) ++early;
    }
    for (std::size_t step = 0; step < means.size(); ++step) {
        const double mean = means[step];
        double sum = 0;
        double squares = 0;
        for (std::size_t i = step; i < counts.size(); i += means.size()) {
            sum += counts[i];
            squares += std::pow(counts[i] - mean, 2);
        }
        EXPECT_NEAR(sum / periods, mean, 4 * std::sqrt(mean / periods)) << step;
        EXPECT_NEAR(squares / periods, mean, 4 * std::sqrt((mean + 2 * mean * mean) / periods)) << step;
    }
    const auto total = static_cast<double>(times.size());
    EXPECT_NEAR(early / total, 0.25, 4 * std::sqrt(0.25 * 0.75 / total));
}

TEST_F(DrawsTest, RareArrivalsSpanManyPeriods) {
    write("r.csv", "rate [Hz]\n0\n5e-7\n");
    const auto times = timesOf("arrivals('r.csv', 'rate', 2s)", "2e10s");
    EXPECT_NEAR(static_cast<double>(times.size()), 5000, 4 * std::sqrt(5000));
    EXPECT_TRUE(std::ranges::all_of(times, [](tw::Duration time) { return time % 4s >= 2s; }));
}

TEST_F(DrawsTest, TheRowsOfArrivalsRepeatBeforeTimeZeroToo) {
    write("r.csv", "patients\n0\n400\n0\n");
    const auto times = timesOf("arrivals('r.csv', 'patients', 1h)\nsim-start-time = -150min", "3h");
    EXPECT_NEAR(static_cast<double>(times.size()), 400, 80);
    EXPECT_TRUE(std::ranges::all_of(times, [](tw::Duration time) { return time >= -2h && time < -1h; }));
}

TEST_F(DrawsTest, BadInputNamesTheIniLineAndTheCell) {
    write("t.csv", "good,negative,zero,endless,odd\n1,1,0,1,1st\n2,-1,0,inf,2nd\n");
    const auto errorWith = [&](const std::string& gap) { return errorOf([&] { timesOf(gap, "1h"); }); };
    EXPECT_THAT(errorWith("arrivals('t.csv', 'negative', 1h)"), mentions("omnetpp.ini:1", "t.csv:3", "be negative"));
    EXPECT_THAT(errorWith("arrivals('t.csv', 'zero', 1h)"), mentions("every rate"));
    EXPECT_THAT(errorWith("arrivals('t.csv', 'good', 0s)"), mentions("above zero"));
    EXPECT_THAT(errorWith("arrivals('t.csv', 'good', 1)"), mentions("unit"));
    EXPECT_THAT(errorWith("arrivals('t.csv', 'good')"), mentions("3 to 5 arguments"));
    EXPECT_THAT(errorWith("empirical('t.csv', 'good', 'zero') * 1s"), mentions("every weight"));
    EXPECT_THAT(errorWith("empirical('t.csv', 'endless') * 1s"), mentions("t.csv:3", "finite"));
    EXPECT_THAT(errorWith("empirical('t.csv', 'odd') * 1s"), mentions("t.csv:2", "no known unit"));
    EXPECT_THAT(errorWith("empirical('none.csv', 'good')"), mentions("omnetpp.ini:1", "none.csv", "No such file"));
    EXPECT_THAT(errorWith("emprical('t.csv', 'good')"), mentions("did you mean 'empirical'"));
}

TEST_F(DrawsTest, AMistypedFileOrColumnFailsTheBuild) {
    write("t.csv", "gap [s]\n1\n");
    const auto build = [&](const std::string& gap) { tw::Simulation{configOf("*.gap = " + gap)}.build<Door>(); };
    EXPECT_THAT(errorOf([&] { build("simTime() > 1d ? empirical('none.csv', 'gap') : 1s"); }),
                mentions("omnetpp.ini:1", "none.csv", "No such file"));
    EXPECT_THAT(errorOf([&] { build("arrivals('t.csv', 'gaps', 1h)"); }), mentions("did you mean 'gap'"));
    EXPECT_THAT(errorOf([&] { build("empirical('t.csv')"); }), mentions("2 to 4 arguments"));
    EXPECT_NO_THROW(build("1 > 2 ? empirical('none.csv', 'gap') : 1s"));
}

TEST_F(DrawsTest, EachSimulationOfOneConfigReadsTheFileAnew) {
    const tw::Config config = configOf("*.gap = empirical('t.csv', 'gap')");
    for (const tw::Duration gap : {1s, 2s}) {
        write("t.csv", "gap\n" + gap.str());
        EXPECT_EQ(tw::Simulation{config}.build<Door>().gap(), gap);
    }
}

TEST_F(DrawsTest, AConfigKnowsTheFilesThatItDrawsFrom) {
    const std::string rates = write("r.csv", "");
    const std::string times = write("data/t.csv", "");
    const tw::Config config = configOf(
        "*.gap = arrivals('r.csv', 'a', ${1, 2}h) + empirical(\"data/t.csv\", 'data')\n*.output = string('r.csv')");
    EXPECT_THAT(config.listInputFiles(config.entries()[0]), ElementsAre(rates, times));
    EXPECT_THAT(config.listInputFiles(config.entries()[1]), IsEmpty());
}

TEST_F(DrawsTest, AnAddedFunctionIsPreparedOnceForEachListOfArguments) {
    static int preparations = 0;
    preparations = 0;
    const auto prepare = [](std::span<const tw::Value> arguments, tw::ExpressionContext&) -> tw::PreparedCall {
        ++preparations;
        return [value = arguments[0]](tw::ExpressionContext&) { return value; };
    };
    const tw::IniFunction echo{{"echo", 1, 1, prepare}};
    tw::Simulation sim{configOf("**.gap = echo(1s) + echo(index % 2 * 1s)\nsim-time-limit = 10s")};
    const Town& town = sim.build<Town>();
    sim.run();
    EXPECT_EQ(town.doors[3]->times.front(), 2s);
    EXPECT_EQ(preparations, 2);

    const tw::IniFunction clash{{"uniform", 1, 1, prepare}};
    EXPECT_THAT(errorOf([] { tw::Expression::parse("uniform(1)"); }), mentions("two functions"));
}

using DrawsOnThreads = DrawsTest;

TEST_F(DrawsOnThreads, PartitionsShareTablesAndDrawAsOneThreadDoes) {
    write("r.csv", "a,b\n5,1\n0,2\n9,3\n");
    const auto timesWith = [&](const std::string& scheduler) {
        // The files are first needed once the partitions run.
        tw::Simulation sim{
            configOf(scheduler +
                     "\nsim-time-limit = 100s\n**.gap = simTime() == 0s ? 1s : "
                     "index < 3 ? arrivals('r.csv', index < 2 ? 'a' : 'b', 1s) : empirical('r.csv', 'b') * 0.1s")};
        const Town& town = sim.build<Town>();
        sim.run();
        std::vector<std::vector<tw::Duration>> times;
        times.reserve(town.doors.size());
        for (const Door* door : town.doors) times.push_back(door->times);
        return times;
    };
    const auto sequential = timesWith("");
    EXPECT_GT(sequential[3].size(), 100U);
    EXPECT_EQ(timesWith("scheduler-class = ParallelScheduler\n*.door[0].partition-id = 0\n*.door[1].partition-id = 1\n"
                        "*.door[2].partition-id = 0\n*.door[3].partition-id = 1"),
              sequential);
}

}  // namespace
