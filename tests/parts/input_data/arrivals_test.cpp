#include "parts/input_data/data_folder.h"

#include <algorithm>
#include <cmath>

namespace {

struct Entrance : tw::Module {
    void initialize() override { next.scheduleAfter(gap()); }
    void arrive() {
        times.push_back(simTime().sinceEpoch());
        next.scheduleAfter(gap());
    }
    tw::VolatileParam<tw::Duration> gap{this, "gap"};
    tw::Timer next{this, &Entrance::arrive};
    std::vector<tw::Duration> times;
};

struct Reception : tw::Module {
    void admit(const tw::Table::Row& row) { seen += fmt::format("{}@{} ", row.get<std::string>("id"), simTime()); }
    tw::ArrivalReplay visits{this, "visits", &Reception::admit};
    std::string seen;
    TICKWORK_STATE(seen)
};

struct Surgery : tw::Module {
    tw::Process visit(tw::Table::Row row) {
        co_await doctor.use(row.get<tw::Duration>("stay"));
    }  // NOLINT(performance-unnecessary-value-param)
    tw::ArrivalReplay visits{this, "visits", &Surgery::visit};
    tw::Resource doctor{this, "doctor"};
};

class Arrivals : public support::DataFolderTest {
protected:
    std::vector<tw::Duration> timesOf(const std::string& gap, int days = 100) const {
        tw::Simulation sim{configOf(fmt::format("sim-time-limit = {}d\n*.gap = {}", days, gap))};
        const Entrance& entrance = sim.build<Entrance>();
        sim.run();
        return entrance.times;
    }
    double countOf(const std::string& gap) const { return static_cast<double>(timesOf(gap).size()); }
    std::string errorWith(const std::string& gap) const {
        return errorOf([&] { timesOf(gap); });
    }
    static auto about(double count) { return testing::DoubleNear(count, 4 * std::sqrt(count)); }
};

TEST_F(Arrivals, TheUnitInAHeaderIsObeyed) {
    for (const std::string heading : {"rate [1/h]", "rate (per hour)", "rate (patients/h)", "calls_per_hour",
                                      "callsPerHour", "Hourly rate", "rate [h^-1]", "rate [per 60 min]"}) {
        write("r.csv", "slot," + heading + "\n00:00,2\n00:15,2\n");
        EXPECT_THAT(countOf("arrivals('r.csv', '" + heading + "', 15min)"), about(4800)) << heading;
    }
    for (const std::string heading : {"rate [Stk]", "calls (1000s)", "calls per year", "mean_gap", "Interarrival time",
                                      "calls [1000/h]", "minutes"}) {
        write("r.csv", heading + "\n2\n2\n");
        EXPECT_THAT(errorWith("arrivals('r.csv', '" + heading + "', 15min)"), mentions("in each step", "[1/h]"))
            << heading;
    }
    write("r.csv", "patient(s),calls (mean),share (%)\n2,2,100\n");
    EXPECT_THAT(countOf("arrivals('r.csv', 'patient(s)', 1h)"), about(4800));
    EXPECT_THAT(countOf("arrivals('r.csv', 'calls (mean)', 1h)"), about(4800));
    EXPECT_THAT(errorWith("arrivals('r.csv', 'share', 1h)"), mentions("percentage"));
}

TEST_F(Arrivals, MeanGapsDriveThem) {
    write("bare.csv", "t,mean_gap\n0,20\n720,10\n");
    write("min.csv", "t,mean_gap [min]\n0,20\n720,inf\n");
    EXPECT_THAT(countOf("arrivals('bare.csv', 'mean_gap [min]', 12h)"), about(10'800));
    EXPECT_THAT(countOf("arrivals('min.csv', 'mean_gap', 12h)"), about(3600));
    EXPECT_THAT(countOf("empirical('bare.csv', 'mean_gap [min]')"), about(9600));
}

TEST_F(Arrivals, TheRateIsScaledAndNotTheGap) {
    write("day.csv", "shift,patients\nnight,0\nmorning,60\nevening,25\n");
    const std::string call = "arrivals('day.csv', 'patients', 8h)";
    const std::vector<tw::Duration> times = timesOf(call + "\n*.gap.arrival-scale = 0.8");
    EXPECT_THAT(static_cast<double>(times.size()), about(6800));
    EXPECT_TRUE(std::ranges::all_of(times, [](tw::Duration time) { return time % 24h >= 8h; }));
    for (const std::string& gap : {call + " / 0.8", "2 * (" + call + ")", call + " + 1min", "max(" + call + ", 1min)",
                                   "(simTime() > 1d ? " + call + " : 1h) * 2"}) {
        EXPECT_THAT(errorWith(gap), mentions("omnetpp.ini:2", "arrival-scale")) << gap;
    }
    EXPECT_THAT(countOf("min(" + call + ", " + call + ")"), about(17'000));
    EXPECT_THAT(errorWith(call + "\n*.gap.arrival-scale = 0"), mentions("omnetpp.ini:3", "above zero"));
}

TEST_F(Arrivals, TimestampsAreFoldedIntoTheHoursOfTheWeek) {
    // From a Monday to the Monday two weeks later: three Mondays with 10 visits at 09:xx, and two Saturdays with 30.
    std::string text = "date,time,arrived\n";
    for (const auto& [day, count] : {std::pair{1, 10}, {6, 30}, {8, 10}, {13, 30}, {15, 10}}) {
        for (int i = 0; i < count; ++i) text += fmt::format("{0}/3/2027,9:{1:02},{0}.3.2027 9:{1:02}\n", day, i);
    }
    write("visits.csv", text);
    const std::string start = "\nstart-date = 2028-01-05 06:00";
    const std::vector<tw::Duration> times = timesOf("arrivals('visits.csv', 'arrived', 1h, 7d)" + start, 700);
    const auto countIn = [&](tw::Duration hour) {
        return static_cast<double>(std::ranges::count_if(times, [&](tw::Duration time) {
            return (tw::DateTime{2028y / 1 / 5, 6h} + time).timeOfWeek().to<std::chrono::hours>() == hour;
        }));
    };
    EXPECT_THAT(countIn(9h), about(1000));
    EXPECT_THAT(countIn(5 * 24h + 9h), about(3000));
    EXPECT_EQ(countIn(9h) + countIn(5 * 24h + 9h), static_cast<double>(times.size()));
    EXPECT_EQ(timesOf("arrivals('visits.csv', 'date + time', 1h, 7d)" + start, 700), times);

    EXPECT_THAT(errorWith("arrivals('visits.csv', 'arrived', 1h, 7d)"), mentions("start-date"));
    EXPECT_THAT(errorWith("arrivals('visits.csv', 'arrived', 1h)"), mentions("needs a period"));
    EXPECT_THAT(errorWith("arrivals('visits.csv', 'arrived', 5h, 7d)" + start), mentions("whole steps"));
    EXPECT_THAT(errorWith("arrivals('visits.csv', 'date', 1h, 7d)" + start), mentions("date + time"));
}

TEST_F(Arrivals, AnExportOfWholeWeeksMayStartAtAnyHour) {
    std::string text;
    for (int hour = 6; hour < 6 + 168; ++hour)
        text += fmt::format("2027-03-{:02} {:02}:30\n", 1 + hour / 24, hour % 24);
    write("visits.csv", text);
    EXPECT_THAT(countOf("arrivals('visits.csv', '1 [no header]', 1h, 7d)\nstart-date = 2027-03-01"), about(2400));
}

TEST_F(Arrivals, RowsThatAreLabelledWithTimesOfDayFollowTheClock) {
    write("day.csv", "from,patients\n07:00,50\n19:00,0\n");
    const auto times = timesOf("arrivals('day.csv', 'patients', 12h)\nstart-date = 2027-03-01 01:00");
    EXPECT_THAT(static_cast<double>(times.size()), about(5000));
    EXPECT_TRUE(std::ranges::all_of(times, [](tw::Duration time) { return time % 24h >= 6h && time % 24h < 18h; }));
}

TEST_F(Arrivals, AReplayGivesEachRowAtItsTimeAlsoAfterARestore) {
    write("visits.csv",
          "id,arrived,stay\nc,2027-03-01 06:02,0:10\nearly,2027-03-01 05:00,1:00\na,2027-03-01 06:00,0:05\n"
          "lost,,0:01\nd,2027-03-01 06:02,0:15\n");
    const std::string lines = "*.visits.file = 'visits.csv'\n*.visits.column = 'arrived [skip empty]'\nstart-date = ";
    const tw::Config config = configOf(lines + "2027-03-01 06:00");
    tw::Simulation first{config};
    first.build<Reception>();
    first.runUntil(1min);
    first.save(folder / "state");
    tw::Simulation second{config};
    const Reception& reception = second.build<Reception>();
    second.restore(folder / "state");
    EXPECT_EQ(reception.visits.getRemaining(), 2U);
    second.run();
    EXPECT_EQ(reception.seen, "a@0s c@120s d@120s ");

    tw::Simulation withProcesses{config};
    withProcesses.build<Surgery>();
    withProcesses.run();
    EXPECT_EQ(withProcesses.getTime(), tw::SimTime{30min});
    EXPECT_THAT(errorOf([&] { tw::Simulation{configOf(lines + "2028-01-01")}.build<Reception>(); }),
                mentions("before the start", "start-date"));
}

}  // namespace
