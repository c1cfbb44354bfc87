#include "parts/input_data/data_folder.h"

namespace {

class TableDates : public support::DataFolderTest {
protected:
    tw::Table columnOf(const std::vector<std::string>& cells, const std::string& heading = "when") const {
        std::string text = "id," + heading + "\n";
        for (const std::string& cell : cells) text += "x,\"" + cell + "\"\n";
        return tw::Table::read(write("t.csv", text));
    }
    std::vector<tw::DateTime> datesOf(const std::vector<std::string>& cells, std::string_view name = "when") const {
        return columnOf(cells).column<tw::DateTime>(name);
    }
    std::string errorInDates(const std::vector<std::string>& cells) const {
        return errorOf([&] { datesOf(cells); });
    }
};

TEST_F(TableDates, TimestampsAreReadAsSpreadsheetsAndDatabasesExportThem) {
    const tw::DateTime expected{2027y / 3 / 15, 16h + 5min};
    for (const std::string cell : {"2027-03-15 16:05",
                                   "2027-03-15T16:05:00",
                                   "2027-03-15 16:05:00.000000",
                                   "2027-03-15T16:05:00Z",
                                   "2027-03-15 16:05:00+01",
                                   "2027-03-15 16:05:00 -0500",
                                   "2027-03-15 16:05:00 UTC",
                                   "2027/3/15 16:05",
                                   "20270315T160500",
                                   "15/03/2027 16:05",
                                   "15.03.2027 16:05",
                                   "15.03.27 16:05",
                                   "15.3.2027 16.05",
                                   "15-03-2027 16:05",
                                   "3/15/2027 4:05 PM",
                                   "3/15/27 4:05:00\u202FPM",
                                   "03/15/2027, 4:05 p.m.",
                                   "15-MAR-27 04.05.00.000000 PM",
                                   "Mar 15, 2027 4:05pm",
                                   "Monday, March 15th, 2027 at 4:05 PM",
                                   "Mon, 15 Mar 2027 16:05:00 GMT",
                                   "15. März 2027 16:05 Uhr",
                                   "15 mars 2027 à 16h05",
                                   "15 de marzo de 2027 16:05",
                                   "2027年3月15日 16:05",
                                   "2027. 03. 15. 16:05"}) {
        EXPECT_NO_THROW(EXPECT_THAT(datesOf({cell}), ElementsAre(expected)) << cell) << cell;
    }
    EXPECT_THAT(datesOf({"3/15/2027 12:05 AM", "3/15/2027 12:05 PM", "3/15/2027"}),
                ElementsAre(expected - 16h, expected - 4h, expected - 965min));
    EXPECT_THAT(datesOf({"2027-03-15 16:05:00,25"}), ElementsAre(expected + 250ms));
}

TEST_F(TableDates, AColumnWhoseDayAndMonthCouldBeSwappedIsRefusedUntilTheOrderIsStated) {
    const std::vector<std::string> cells{"01/01/2027", "01/02/2027"};
    const tw::DateTime february{2027y / 2 / 1};
    const tw::DateTime january{2027y / 1 / 2};
    EXPECT_THAT(errorInDates(cells), mentions("'01/02/2027'", "2027-02-01", "2027-01-02", "date-order = dmy"));
    EXPECT_THAT(errorInDates({"13/03/27"}), mentions("2027-03-13", "2013-03-27", "ymd"));
    EXPECT_EQ(datesOf(cells, "when [dmy]")[1], february);
    EXPECT_EQ(datesOf(cells, "when [mdy]")[1], january);
    EXPECT_EQ(columnOf(cells, "when (MM/DD/YYYY)").column<tw::DateTime>("when")[1], january);
    EXPECT_EQ(columnOf({"01/02/2027", "13/02/2027"}).row(0).get<tw::DateTime>("when"), february);
    EXPECT_EQ(datesOf({"01/02/2027", "01/13/2027"})[0], january);
    EXPECT_EQ(datesOf({"Sat 01/02/2027"})[0], january);

    columnOf(cells);
    Stage stage{"date-order = dmy"};
    EXPECT_EQ(tw::Table(&stage.script, folder / "t.csv").column<tw::DateTime>("when")[1], february);
}

TEST_F(TableDates, WhatIsNoDateIsNamedByItsLine) {
    EXPECT_THAT(errorInDates({"13/02/2027", "02/13/2027"}), mentions("t.csv:3", "order dmy"));
    EXPECT_THAT(errorInDates({"2027-03-28 01:59+01:00", "2027-03-28 03:00+02:00"}),
                mentions("mixes offsets", "+02:00"));
    EXPECT_THAT(errorInDates({"2027-03-28 01:59Z", "2027-03-28 03:00"}), mentions("mixes offsets"));
    for (const std::string cell : {"2027-02-29", "46447.25", "1803880800", "2027-03-01 25:00", "2027-03-01 13:00 PM",
                                   "2027-03", "08:30", "", "Tue 2027-03-01", "2027-03-01 4:05 nachm"}) {
        EXPECT_THAT(errorInDates({"2027-03-01", cell}), mentions("t.csv:3: column 2 ('when')")) << cell;
    }
}

TEST_F(TableDates, DurationsMayBeWrittenInParts) {
    for (const std::string heading : {"stay", "stay [min]"}) {
        EXPECT_THAT(columnOf({"1h30", "1h 30m", "1h 30min", "1 hr 30 mins", "5m30s", "1d 2h", "1h30min"}, heading)
                        .column<tw::Duration>("stay"),
                    ElementsAre(90min, 90min, 90min, 90min, 330s, 26h, 90min));
        const auto errorIn = [&](const std::string& cell) {
            return errorOf([&] { columnOf({cell}, heading).column<tw::Duration>("stay"); });
        };
        EXPECT_THAT(errorIn("20m"), mentions("t.csv:2", "20min"));
        for (const std::string cell : {"1h5", "1h75", "1h 30 15"})
            EXPECT_THAT(errorIn(cell), mentions("t.csv:2")) << cell;
    }
}

TEST_F(TableDates, DurationsAndTimesOfDayAreTimes) {
    EXPECT_THAT(
        columnOf({"1:30", "26:05:10.5", "0 days 00:45:00", "2 days, 1:00:00", "PT1H30M", "4:30 PM", "-0:15", "20min"})
            .column<tw::Duration>("when"),
        ElementsAre(90min, 26h + 310500ms, 45min, 49h, 90min, 990min, -15min, 20min));
    EXPECT_THAT(columnOf({"12:30"}, "stay (mm:ss)").column<tw::Duration>("stay"), ElementsAre(750s));
    EXPECT_THAT(errorOf([&] { columnOf({"12:30"}, "stay (min)").column<tw::Duration>("stay"); }),
                mentions("hours and minutes", "minutes and seconds"));
    EXPECT_THAT(errorOf([&] { columnOf({"12:30.5"}).column<tw::Duration>("when"); }), mentions("t.csv:2"));
}

}  // namespace
