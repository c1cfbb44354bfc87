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

TEST_F(Arrivals, OtherLabelsFollowTheCalendarToo) {
    // Each table has its only arrivals on Tuesdays from 12:00 to 24:00, or on every day at those hours.
    const auto expectPlaced = [&](const std::string& rows, tw::Duration cycle, tw::Duration from, const char* step) {
        write("r.csv", rows);
        const auto times = timesOf(fmt::format("arrivals('r.csv', 'n', {})\nstart-date = 2027-03-04 06:00", step), 70);
        EXPECT_THAT(static_cast<double>(times.size()), about(10 * (tw::Duration{70 * 24h} / cycle))) << rows;
        EXPECT_TRUE(std::ranges::all_of(times, [&](tw::Duration time) {
            const tw::Duration phase = (time + 3 * 24h + 6h) % cycle;
            return phase >= from && phase < from - from % 24h + 24h;
        })) << rows;
    };
    expectPlaced("hour,n\n0,0\n12,10\n", 24h, 12h, "12h");
    expectPlaced("slot,n\n12:00 - 24:00,10\n00:00 - 12:00,0\n", 24h, 12h, "12h");
    expectPlaced("from,n\n12 AM,0\n12 PM,10\n12 AM,0\n12 PM,10\n", 24h, 12h, "12h");
    expectPlaced("day,n\nSun,0\nMon,0\nTue,10\nWed,0\nThu,0\nFri,0\nSat,0\n", 168h, 24h, "1d");
    for (const std::string link : {" ", ","}) {
        std::string rows = "day" + link + "time,n\n";
        for (const std::string day : {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"})
            rows += fmt::format("{0}{1}00:00,0\n{0}{1}12:00,{2}\n", day, link, day == "Tuesday" ? 10 : 0);
        expectPlaced(rows, 168h, 36h, "12h");
    }
}

TEST_F(Arrivals, LabelsThatContradictTheCallAreRefused) {
    const std::string start = "\nstart-date = 2027-03-01";
    write("open.csv", "from,n\n08:00,15\n12:00,8\n16:00,7\n");
    EXPECT_THAT(errorWith("arrivals('open.csv', 'n', 8h)"), mentions("open.csv:3", "240min", "480min"));
    EXPECT_THAT(errorWith("arrivals('open.csv', 'n', 4h)" + start), mentions("open.csv:4", "cover 12h", "day"));
    EXPECT_THAT(countOf("arrivals('open.csv', 'n', 4h)"), about(6000));
    write("days.csv", "day,n\nMon,1\nTue,2\nWed,5\nThu,4\nFri,9\n");
    EXPECT_THAT(errorWith("arrivals('days.csv', 'n', 1d)" + start), mentions("cover 120h", "week"));
    write("other.csv", "slot,n\n1,1\n2,1\n");
    EXPECT_THAT(countOf("arrivals('other.csv', 'n', 5h)" + start), about(480));
    write("other.csv", "m:ss,n\n0:00,0\n0:30,0.02\n");
    EXPECT_THAT(countOf("arrivals('other.csv', 'n', 30s)" + start), about(2880));
}

TEST_F(Arrivals, RowsThatAreLabelledWithDatesFollowTheCalendar) {
    const auto call = [](const std::string& start) { return "arrivals('r.csv', 'n', 12h)\nstart-date = " + start; };
    for (const std::string link : {" ", ","}) {
        write("r.csv", fmt::format("date{0}time,n\n2027-03-01{0}00:00,0\n2027-03-01{0}12:00,0\n"
                                   "2027-03-02{0}00:00,0\n2027-03-02{0}12:00,400\n",
                                   link));
        const auto times = timesOf(call("2027-03-02 06:00"), 2);
        EXPECT_THAT(static_cast<double>(times.size()), about(400));
        EXPECT_TRUE(std::ranges::all_of(times, [](tw::Duration time) { return time >= 6h && time < 18h; }));
        EXPECT_THAT(errorWith(call("2027-04-01")), mentions("r.csv:2", "2027-04-01", "start-date"));
    }
    EXPECT_GE(timesOf("arrivals('r.csv', 'n', 12h)", 2).at(0), 36h);
    for (const std::string day : {"2026-07-01", "1899-12-30"}) {
        write("r.csv", fmt::format("from,n\n{0} 00:00,0\n{0} 12:00,400\n", day));
        EXPECT_EQ(timesOf(call("2027-03-02 06:00"), 1).at(0).to<std::chrono::hours>(), 6h);
    }
    write("r.csv", "date,n\n2027-03-01 00:00,1\n2027-03-02 12:00,1\n");
    EXPECT_THAT(errorWith(call("2027-03-01")), mentions("r.csv:3", "2160min", "720min"));
    write("r.csv", "date,shift,n\n2027-03-01,day,1\n2027-03-01,night,1\n");
    EXPECT_THAT(errorWith(call("2027-03-01")), mentions("r.csv:2", "when in the day"));
}

TEST_F(Arrivals, AnExportThatIsShorterThanItsPeriodNeedsANote) {
    write("t.csv", "t\n2027-03-01 08:00\n2027-03-02 09:00\n2027-03-03 10:00\n");
    const std::string start = "\nstart-date = 2027-03-01";
    EXPECT_THAT(errorWith("arrivals('t.csv', 't', 1h, 7d)" + start), mentions("3 of the period's 7", "[keep gaps]"));
    EXPECT_THAT(countOf("arrivals('t.csv', 't [keep gaps]', 1h, 7d)" + start), about(44));
    EXPECT_THAT(countOf("arrivals('t.csv', 't', 1h, 1d)" + start), about(100));
}

TEST_F(Arrivals, AReplayWarnsIfNoRowLiesWithinTheRun) {
    write("visits.csv", "id,arrived\na,2027-02-01 08:00\nb,2027-03-02 08:00\n");
    const auto warningsWith = [&](const std::string& limit) {
        testing::internal::CaptureStderr();
        tw::Simulation{configOf("*.visits.file = 'visits.csv'\n*.visits.column = 'arrived'\nstart-date = 2027-03-01\n"
                                "sim-time-limit = " +
                                limit)}
            .build<Reception>();
        return testing::internal::GetCapturedStderr();
    };
    EXPECT_THAT(warningsWith("1d"), mentions("no row of visits.csv", "line 3", "sim-time-limit"));
    EXPECT_EQ(warningsWith("2d"), "");
}

TEST_F(Arrivals, LongGapsInAnExportNeedANote) {
    std::string march;
    std::string may;
    for (int i = 0; i < 140; ++i) {
        march += fmt::format("2027-03-{:02} 08:{:02}\n", 1 + i / 10, i % 10);
        may += fmt::format("2027-05-{:02} 08:{:02}\n", 3 + i / 10, i % 10);
    }
    const auto call = [](const std::string& note) {
        return "arrivals('t.csv', 't" + note + "', 1h, 7d)\nstart-date = 2027-03-01";
    };
    write("t.csv", "t\n" + march + "1970-01-01 00:00\n");
    EXPECT_THAT(errorWith(call("")), mentions("t.csv:142", "1970-01-01", "stray date"));
    write("t.csv", "t\n" + march + may);
    EXPECT_THAT(errorWith(call("")), mentions("2027-03-14", "2027-05-03", "[skip gaps]", "[keep gaps]"));
    EXPECT_THAT(countOf(call(" [skip gaps]")), about(1000));
    EXPECT_THAT(countOf(call(" [keep gaps]")), about(1000.0 * 4 / 11));
    // Rare events leave long gaps by chance.
    write("t.csv", "t\n2027-01-04 08:00\n2027-01-20 09:00\n2027-06-01 10:00\n2027-06-09 08:00\n");
    EXPECT_NO_THROW(timesOf(call("")));
}

TEST_F(Arrivals, AReplayDoesNotTakeASpreadsheetsDayNumberForATime) {
    write("visits.csv", "id,arrived\na,46447.32\n");
    const std::string lines = "*.visits.file = 'visits.csv'\n*.visits.column = 'arrived";
    EXPECT_THAT(errorOf([&] { tw::Simulation{configOf(lines + "'")}.build<Reception>(); }),
                mentions("visits.csv:2", "if it is a date", "[min]"));
    EXPECT_EQ(tw::Simulation{configOf(lines + " [min]'")}.build<Reception>().visits.getRemaining(), 1U);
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
