#include "parts/input_data/data_folder.h"

#include <array>
#include <random>

namespace {

struct Office : tw::Module {
    bool isParallelSafe() const override { return true; }
    tw::Process job(tw::Duration work) {
        co_await desk.use(work);
        ends.push_back(simTime().sinceEpoch());
    }
    tw::Resource desk{this, "desk", {.capacity = 0}};
    std::vector<tw::Duration> ends;
};

struct Lobby : tw::Module {
    tw::Resource desk{this, "desk"};
    TICKWORK_STATE()
};

class Rosters : public support::DataFolderTest {
protected:
    /// Starts on a Monday at 00:00, unless the lines begin with another date.
    tw::Config configWith(std::string_view roster, const std::string& lines = "") const {
        write("roster.csv", roster);
        return configOf(lines + (lines.starts_with("start-date") ? "" : "\nstart-date = 2027-03-01") +
                        "\n*.desk.roster = 'roster.csv'");
    }
    /// The changes of the first eight days, as "hour:capacity".
    std::string changesOf(std::string_view roster, const std::string& lines = "") const {
        tw::Simulation sim{configWith(roster, lines + "\nsim-time-limit = 8d - 1s")};
        const Office& office = sim.build<Office>();
        std::string changes;
        do {
            changes +=
                fmt::format("{:g}:{} ", sim.getTime().sinceEpoch() / tw::Duration{1h}, office.desk.getCapacity());
        } while (sim.step() != tw::StopReason::Limit);
        return changes;
    }
    std::string errorIn(const std::string& rows) const {
        return errorOf([&] { changesOf("days,from,to,capacity,breaks\n" + rows); });
    }
};

TEST_F(Rosters, NightShiftsBreaksAndHolidays) {
    EXPECT_EQ(changesOf("days,from,to,capacity,breaks\n"
                        "Mon-Wed,08:00,16:00,5,12:00-12:30\n"
                        "Sun,22:00,06:00,1,02:00-03:00\n"
                        "2027-03-02,,,0\n"
                        "2027-03-03,14:00,18:00,2\n"),
              "0:1 2:0 3:1 6:0 8:5 12:0 12.5:5 16:0 56:5 60:0 60.5:5 62:2 66:0 166:1 170:0 171:1 174:0 176:5 180:0 "
              "180.5:5 184:0 ");
}

TEST_F(Rosters, AreReadAsPeopleSaveAndTypeThem) {
    for (const std::string_view roster : {
             "days,from,to,capacity\nFri-Sat,08:30,16:00,5\n",
             "\uFEFFDays;From;To;Capacity\r\nFr–Sa;8.30;16.00;5,0\r\n;;;\r\n",
             "Rota for March\n\nday,start,end,capacity,note\nFriday,8:30 AM,4:00 PM,5,a\nSATURDAY,8:30am,4pm,5,b\n",
             "days, from, to, capacity\n\"Fri, Sat\", 08:30:00, 16:00:00, 5\n",
             "days\tfrom\tto\tcapacity\nFri. & Sat.\t0830\t1600\t5\n",
             "days,from,to,capacity\nFriday to Saturday,8h30,16h,5\n",
             "days,from,to,capacity\nFri/Sat,1899-12-30 08:30:00,1899-12-30 16:00:00,5\n",
             "days,from,to,capacity\n2027-03-05 to 2027-03-06,08:30,16:00,5\n",
             "days,from,to,capacity\n05.03.2027-06.03.2027,08:30,16:00,5\n",
             "days,from,to,capacity\n\"Mar 5, 2027, Mar 6, 2027\",08:30,16:00,5\n",
             "day,date,from,to,capacity\nFri,2027-03-05 00:00:00,08:30,16:00,5\nSat,6-Mar-27,08:30,16:00,5\n",
             "date (dd/mm/yyyy),from,to,capacity\n05/03/2027,08:30,16:00,5\n06/03/2027,08:30,16:00,5\n",
             "days,date,from,to,capacity\nFri-Sat,3/1/2027 - 3/31/2027,08:30,16:00,5\n",
             "from,to,capacity\n2027-03-05 08:30,2027-03-05 16:00,5\n2027-03-06 08:30,2027-03-06 16:00,5\n",
         }) {
        EXPECT_NO_THROW(EXPECT_EQ(changesOf(roster), "0:0 104.5:5 112:0 128.5:5 136:0 ") << roster) << roster;
    }
    EXPECT_EQ(changesOf("days,from,to,capacity\n03/05/2027,00:00,24:00,1\n", "date-order = mdy"), "0:0 96:1 120:0 ");
    EXPECT_EQ(changesOf("days,from,to,capacity\nSat-Mon,00:00,00:00,2\n"), "0:2 24:0 120:2 ");
    EXPECT_EQ(changesOf("days,from,to,capacity\ndaily,06:00,06:00,2\n"), "0:2 ");
}

TEST_F(Rosters, MistakesNameTheLine) {
    const std::string first = "Mon-Fri,08:00,16:00,5\n";
    EXPECT_THAT(errorIn(first + "Fri,15:00,20:00,2\n"), mentions("roster.csv:3", "line 2", "Fri 15:00"));
    EXPECT_THAT(errorIn(first + "Sun,22:00,08:30,2\n"), mentions("roster.csv:3", "line 2", "Mon 08:00"));
    EXPECT_THAT(errorIn("2027-03-01,22:00,06:00,1\n2027-03-02,,,0\n"), mentions("roster.csv:3", "2027-03-02 00:00"));
    for (const std::string day : {"Funday", "1-5", "T", "Sat-", "Mon-Wed-Fri", "Dec 25", "Total"}) {
        EXPECT_THAT(errorIn(first + day + ",17:00,18:00,1\n"), mentions("roster.csv:3", "unknown day")) << day;
    }
    for (const std::string rest :
         {"8.5,16:00,1", "08:00,25:00,1", "0.3333,16:00,1", "08:00,,1", "08:00,16:00,-1", "08:00,16:00,1.5",
          "08:00,16:00,", "08:00,16:00,1,30", "08:00,16:00,1,17:00-17:30"}) {
        EXPECT_THAT(errorIn(fmt::format("{}Sat,{}\n", first, rest)), mentions("roster.csv:3")) << rest;
    }
    EXPECT_THAT(errorIn(first + ",17:00,18:00,1\n"), mentions("roster.csv:3", "names no day"));
    EXPECT_THAT(errorIn("Mon,9:00,5:00,1\n"), mentions("roster.csv:2", "afternoon", "next morning"));
    EXPECT_THAT(errorIn("03/05/2027,08:00,16:00,1\n"), mentions("2027-05-03", "2027-03-05", "date-order"));
    EXPECT_THAT(errorOf([&] { changesOf("days,from,to,capacity,lunch\n" + first); }), mentions("lunch", "ignore"));
    EXPECT_THAT(errorOf([&] { changesOf("days,from,to,staff\n" + first); }), mentions("capacity"));
    EXPECT_THAT(errorOf([&] { changesOf("days,from,to,capacity\n" + first, "*.desk.capacity = 3"); }),
                mentions("a roster", "a capacity"));
}

TEST_F(Rosters, TheRowsOfSeveralRolesAreNotMerged) {
    const auto rosterWith = [](const std::string& heading, const std::string& second) {
        return "days,from,to,capacity," + heading + "\nTue,08:00,16:00,5,nurse\nWed,08:00,16:00,2," + second + "\n";
    };
    for (const std::string heading : {"role", "Staff type", "Job title", "resource_id", "Department"}) {
        EXPECT_THAT(errorOf([&] { changesOf(rosterWith(heading, "doctor")); }),
                    mentions("roster.csv:3", "'nurse' and 'doctor'", "own file"))
            << heading;
    }
    for (const std::string& roster : {rosterWith("role", "Nurse"), rosterWith("role", ""), rosterWith("note", "late"),
                                      rosterWith("shift type", "late"), rosterWith("name", "late")}) {
        EXPECT_EQ(changesOf(roster), "0:0 32:5 40:0 56:2 64:0 ");
    }
}

TEST_F(Rosters, DatesThatAllLieOutsideTheRunAreWarnedOf) {
    const auto warningsOf = [&](const std::string& rows) {
        testing::internal::CaptureStderr();
        changesOf("days,from,to,capacity\n" + rows);
        return testing::internal::GetCapturedStderr();
    };
    const std::string before = "2026-03-02,08:00,16:00,1\n";
    const std::string after = "2028-03-02,08:00,16:00,1\n";
    for (const std::string& rows : {before, after, before + after}) {
        EXPECT_THAT(warningsOf(rows), mentions("no shift of roster.csv", "Office.desk", "start-date"));
    }
    EXPECT_EQ(warningsOf(before + "2027-03-02,08:00,16:00,1\n"), "");
    EXPECT_EQ(warningsOf(before + "Mon,08:00,16:00,1\n"), "");
}

TEST_F(Rosters, OneInASectionNeedsTheGeneralCapacitySetToDefault) {
    write("roster.csv", "days,from,to,capacity\ndaily,00:00,24:00,5\n");
    const std::string path = write("sections.ini",
                                   "[General]\nstart-date = 2027-03-01\n*.desk.capacity = 3\n"
                                   "[Both]\n*.desk.roster = 'roster.csv'\n"
                                   "[Mended]\nextends = Both\nOffice.desk.capacity = default\n");
    const auto capacityIn = [&](const std::string& section) {
        return tw::Simulation{tw::Config::fromFile(path, section)}.build<Office>().desk.getCapacity();
    };
    EXPECT_THAT(errorOf([&] { capacityIn("Both"); }),
                mentions("sections.ini:3", "sections.ini:5", "Office.desk.capacity = default"));
    EXPECT_EQ(capacityIn("Mended"), 5);
}

TEST_F(Rosters, NoJobStartsAsTheDeskCloses) {
    const tw::Config byRoster = configWith("days,from,to,capacity\nMon,0:00:05,0:00:10,1\nMon,0:00:15,24:00,1\n");
    const auto bell = [](tw::Resource& desk) -> tw::Process {
        for (const int staff : {1, 0, 1}) {
            co_await tw::delay(5s, tw::Priority{-1});
            desk.setCapacity(staff);
        }
    };
    for (const auto& [config, needsBell] : {std::pair{byRoster, false},
                                            {ini("*.desk.capacity.change-at = 5s: 1, 10s: 0, 15s: 1"), false},
                                            {ini(""), true}}) {
        tw::Simulation sim{config};
        Office& office = sim.build<Office>();
        for (int i = 0; i < 3; ++i) office.spawn(office.job(5s));
        if (needsBell) office.spawn(bell(office.desk));
        sim.runUntil(40s);
        EXPECT_THAT(office.ends, ElementsAre(10s, 20s, 25s));
    }
}

TEST_F(Rosters, AShiftEndsByFinishingOrByPreempting) {
    const auto endsWith = [&](const std::string& rule) {
        tw::Simulation sim{configWith("days,from,to,capacity\ndaily,00:00,08:00,3\ndaily,08:00,09:00,1\n",
                                      "*.desk.shift-end = " + rule)};
        Office& office = sim.build<Office>();
        for (const tw::Duration work : {8h, 10h, 11h}) office.spawn(office.job(work));
        sim.runUntil(48h);
        return office.ends;
    };
    EXPECT_THAT(endsWith("\"finish\""), ElementsAre(8h, 10h, 11h));
    // The first job is done as the shift ends, so only the last one gives way at 08:00.
    EXPECT_THAT(endsWith("\"preempt\""), ElementsAre(8h, 25h, 27h));
    EXPECT_THAT(errorOf([&] { endsWith("leave"); }), mentions("finish and preempt"));
}

TEST_F(Rosters, ARestoredRunFollowsItsRoster) {
    const tw::Config config = configWith("days,from,to,capacity\ndaily,08:00,16:00,3\n", "sim-time-limit = 2d");
    tw::Simulation first{config};
    first.build<Lobby>();
    first.runUntil(10h);
    first.save(folder / "state");
    tw::Simulation second{config};
    const Lobby& lobby = second.build<Lobby>();
    second.restore(folder / "state");
    EXPECT_EQ(lobby.desk.getCapacity(), 3);
    second.run();
    second.finish();
    EXPECT_EQ(second.getResults().getScalar("Lobby", "desk.capacity:timeavg"), 1);
}

/// The reference paints each row onto a grid of half hours.
TEST_F(Rosters, AgreeWithAPlainReference) {
    constexpr int perDay = 48;
    constexpr int perWeek = 7 * perDay;
    constexpr std::array names{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
    const auto clock = [](int slot) { return fmt::format("{:02}:{:02}", slot % perDay / 2, slot % 2 * 30); };
    int refused = 0;
    for (unsigned seed = 0; seed < 60; ++seed) {
        std::mt19937 random{seed};
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        std::vector<std::optional<int>> weekly(perWeek);
        std::vector<std::optional<int>> dated(5 * perWeek);
        std::string roster = "days,from,to,capacity,breaks\n";
        bool overlaps = false;
        for (int row = 0; row < 8; ++row) {
            const bool isDated = below(3) == 0;
            const int day = below(isDated ? 21 : 7);
            const int days = 1 + below(3);
            const int from = below(perDay);
            const int length = 1 + below(below(4) == 0 ? perDay : 12);
            const int capacity = below(4);
            const int pause = below(3) == 0 ? from + below(length) : -1;
            std::vector<std::optional<int>> grid = isDated ? dated : weekly;
            bool collides = false;
            for (int each = 0; each < days * length; ++each) {
                const int slot = from + each % length;
                std::optional<int>& cell = grid[((day + each / length) * perDay + slot) % grid.size()];
                collides = collides || cell;
                cell = slot == pause ? 0 : capacity;
            }
            if (collides && seed % 4 != 0) continue;
            overlaps = overlaps || collides;
            (isDated ? dated : weekly) = grid;
            roster += fmt::format("{},{},{},{},{}\n",
                                  isDated ? fmt::format("2027-03-{:02}..2027-03-{:02}", 1 + day, day + days)
                                          : fmt::format("{}-{}", names[day], names[(day + days - 1) % 7]),
                                  clock(from), clock(from + length), capacity,
                                  pause < 0 ? "" : clock(pause) + '-' + clock(pause + 1));
        }
        SCOPED_TRACE(roster);
        const int start = below(perWeek);
        tw::Simulation sim{
            configWith(roster, fmt::format("start-date = 2027-03-{:02} {}", 1 + start / perDay, clock(start)))};
        if (overlaps) {
            EXPECT_THAT(errorOf([&] { sim.build<Office>(); }), mentions("overlaps"));
            ++refused;
            continue;
        }
        const Office& office = sim.build<Office>();
        for (int slot = start; slot < 4 * perWeek; ++slot) {
            if (slot > start) sim.runUntil(tw::SimTime{30min * (slot - start)});
            ASSERT_EQ(office.desk.getCapacity(), dated[slot].value_or(weekly[slot % perWeek].value_or(0))) << slot;
        }
    }
    EXPECT_GT(refused, 3);
}

}  // namespace
