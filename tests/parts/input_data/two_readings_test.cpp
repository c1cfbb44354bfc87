// A file that can be read in two ways is refused with both readings, and an ordinary one is read.

#include "parts/input_data/data_folder.h"

namespace {

class TwoReadings : public support::DataFolderTest {
protected:
    tw::Table tableOf(std::string_view text, tw::TableOptions options = {}) const {
        return tw::Table::read(write("t.csv", text), options);
    }
    std::vector<double> callsOf(std::string_view text, tw::TableOptions options = {}) const {
        return tableOf(text, options).column<double>("calls");
    }
    std::string errorIn(std::string_view text) const {
        return errorOf([&] { callsOf(text); });
    }
};

TEST_F(TwoReadings, AMarkThatMaySeparateThousandsIsRefused) {
    for (const std::string_view text :
         {"calls\n500\n9.000\n1.500\n", "shift,calls\na,500\nb,9.000\n", "calls\n9.000\n1.500\n",
          "id,calls\na,9.000\nb,12\n", "shift,calls,share\na,500,\"0,05\"\nb,9.000,\"0,81\"\n",
          "calls,share\n9.000,\"0,81\"\n", "id;calls\na;9.000\n", "id,calls,share\na,500,0.5\nb,9.000,0.25\n",
          "id\tcalls\na\t812\nb\t9.000\n"}) {
        EXPECT_THAT(errorIn(text), mentions("can be 9.000", "9000", "[decimal comma]")) << text;
    }
    EXPECT_THAT(errorIn("id,calls\na,812\nb,1.234\n"), mentions("t.csv:3", "1234"));
    EXPECT_THAT(errorIn("id;calls\na;500\nb;9,000\n"), mentions("t.csv:3", "9000", "[decimal point] for the second"));
}

TEST_F(TwoReadings, AStatedMarkSettlesIt) {
    const tw::Table table = tableOf("calls\n500\n9.000\n1.500\n");
    EXPECT_THAT(table.column<double>("calls [decimal comma]"), ElementsAre(500, 9000, 1500));
    EXPECT_THAT(table.column<double>("calls [decimal point]"), ElementsAre(500, 9, 1.5));
    EXPECT_THAT(callsOf("id;calls\na;1.234.567,5\nb;2\u202F000\nc;0,125\n", {.decimalMark = tw::DecimalMark::Comma}),
                ElementsAre(1234567.5, 2000, 0.125));
    EXPECT_THAT(errorOf([&] { callsOf("calls\n1.5\n", {.decimalMark = tw::DecimalMark::Comma}); }),
                mentions("t.csv:2"));
}

TEST_F(TwoReadings, OrdinaryDecimalsAreRead) {
    EXPECT_THAT(callsOf("calls\n12.345\n7.500\n"), ElementsAre(12.345, 7.5));
    EXPECT_THAT(callsOf("id,calls\na,1.500\nb,2.000\n"), ElementsAre(1.5, 2));
    EXPECT_THAT(callsOf("id,calls\na,20\nb,0.125\nc,9.000\n"), ElementsAre(20, 0.125, 9));
    EXPECT_THAT(callsOf("id,calls\na,2000\nb,1.125\n"), ElementsAre(2000, 1.125));
    EXPECT_THAT(callsOf("x,calls\n0.5,20\n0.5,1.125\n"), ElementsAre(20, 1.125));
}

TEST_F(TwoReadings, ARowThatMayBeATotalIsRefused) {
    for (const std::string last : {",11000", "Total Result,11000", "Gesamtergebnis,11000", "合計,11000", "All,11000",
                                   "Average calls,3666.67", ",3667"}) {
        const std::string text = "shift,calls\nnight,500\nday,9000\nevening,1500\n" + last;
        EXPECT_THAT(errorIn(text), mentions("t.csv:5", "total", "data")) << last;
        EXPECT_THAT(callsOf(text, {.lastRow = tw::LastRow::Total}), ElementsAre(500, 9000, 1500));
        EXPECT_EQ(callsOf(text, {.lastRow = tw::LastRow::Data}).size(), 4U);
    }
    for (const std::string_view text : {"calls\n500\n9000\n1500\n11000\n", "hour,calls\n0,5\n1,7\nyhteensä,12\n",
                                        "shift,calls\nTotal,12\nday,5\nnight,7\n", "calls,note\n5,a\n7,b\n12,Total\n",
                                        "ward,calls\na,5\nb,7\nSubtotal,12\nc,1\n"}) {
        EXPECT_THAT(errorIn(text), mentions("total", "data")) << text;
    }
}

TEST_F(TwoReadings, OrdinaryLastRowsAreData) {
    for (const std::string_view text :
         {"calls\n1\n2\n3\n", "calls\n5\n10\n15\n30\n", "shift,calls\nnight,10\nday,20\nevening,30\n",
          "hour,calls\n0,20\n1,10\n2,20\n3,50\n", "from,calls\n08:00,20\n09:00,10\n10:00,20\n11:00,50\n",
          "operation,calls\nKnee,5\nHand,7\nTotal hip replacement,9\n", "bin,calls\n10,4\n20,4\n30+,8\n"}) {
        EXPECT_NO_THROW(callsOf(text)) << text;
    }
}

TEST_F(TwoReadings, UnitsAndSignsAreReadAsPeopleTypeThem) {
    const tw::Table table = tableOf(
        "Time (mins),Stay(hrs),wait [in Minutes],loss,change,share (%),rate [1/h],bare\n"
        "44,1.5,2,30\u00A0%,\u22122.5,7,90,12\n5 mins,2 hr,1,1\u202F%,\u22121,93,9,7\n");
    EXPECT_THAT(table.column<tw::Duration>("Time (mins)"), ElementsAre(44min, 5min));
    EXPECT_THAT(table.column<double>("Time (mins)"), ElementsAre(44, 5));
    EXPECT_THAT(table.column<tw::Duration>("stay"), ElementsAre(90min, 2h));
    EXPECT_THAT(table.column<tw::Duration>("wait"), ElementsAre(2min, 1min));
    EXPECT_THAT(table.column<double>("loss"), ElementsAre(0.3, 0.01));
    EXPECT_THAT(table.column<double>("change"), ElementsAre(-2.5, -1));
    EXPECT_THAT(table.column<double>("share"), ElementsAre(0.07, 0.93));
    EXPECT_THAT(table.column<int>("share", "%"), ElementsAre(7, 93));
    EXPECT_THAT(errorOf([&] { table.column<double>("share (%)"); }), mentions("as 30 or as 0.3"));
    EXPECT_THAT(table.column<double>("rate", "1/min"), ElementsAre(1.5, 0.15));
    EXPECT_THAT(table.column<tw::Duration>("bare", "min"), ElementsAre(12min, 7min));
    EXPECT_THAT(table.column<tw::Duration>("bare [h]"), ElementsAre(12h, 7h));
    EXPECT_THAT(errorOf([&] { table.column<tw::Duration>("Time [h]"); }), mentions("another unit", "(mins)"));
}

TEST_F(TwoReadings, ColumnsGoByNumberWithOrWithoutAHeader) {
    EXPECT_THAT(tableOf("id,calls\na,5\nb,7\n").column<int>(2), ElementsAre(5, 7));
    EXPECT_THAT(tableOf("a,5\nb,7\n", {.hasHeader = false}).column<int>(2), ElementsAre(5, 7));
    EXPECT_THAT(errorOf([&] { tableOf("a,5\nb,7\n").column<int>(2); }), mentions("name of column 2", "first value"));
    EXPECT_THAT(errorOf([&] { tableOf("id,calls\na,5\n").column<int>(0); }), mentions("from 1 to 2"));
    EXPECT_THAT(errorOf([&] { tableOf("1,5\n2,25\n", {.hasHeader = false}).column<double>(1); }),
                mentions("two columns", "decimal comma"));
    EXPECT_THAT(tableOf("1,5\n2,25\n", {.hasHeader = false, .decimalMark = tw::DecimalMark::Comma}).column<double>(1),
                ElementsAre(1.5, 2.25));
}

TEST_F(TwoReadings, EmptyCellsAreSkippedOnlyOnRequest) {
    const tw::Table table = tableOf("id,calls\na,\nb,5\nc,\nd,7\n");
    EXPECT_THAT(errorOf([&] { table.column<int>("calls"); }), mentions("t.csv:2", "[skip empty]"));
    EXPECT_THAT(table.column<int>("calls [skip empty]"), ElementsAre(5, 7));
    EXPECT_THAT(table.withoutEmpty("calls").column<std::string>("id"), ElementsAre("b", "d"));
    EXPECT_EQ(table.withoutEmpty("calls").row(1).getLine(), 5U);
    EXPECT_THAT(tableOf("calls\n5\n\n7\n").column<int>("calls [skip empty]"), ElementsAre(5, 7));
}

}  // namespace
