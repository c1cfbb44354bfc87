#include "parts/input_data/data_folder.h"

namespace {

class TableTest : public support::DataFolderTest {
protected:
    tw::Table tableOf(std::string_view text) const { return tw::Table::read(write("t.csv", text)); }
    std::vector<double> minutesOf(std::string_view text) const { return tableOf(text).column<double>("minutes"); }
    std::string errorIn(std::string_view text) const {
        return errorOf([&] { minutesOf(text); });
    }
};

TEST_F(TableTest, ConvertsCellsAsParametersDo) {
    const tw::Table table = tableOf(
        "to,delay [ms],rate,size (kB),up,patient(s),loss\n"
        "\"Paris, \"\"Nord\"\"\",0.1,2Mbps,1.5,TRUE,3,0.7%\n"
        "Lyon,1min 2s,1 Gbps,2,no,,50 %\n");
    EXPECT_THAT(table.getColumnNames(), ElementsAre("to", "delay", "rate", "size", "up", "patient(s)", "loss"));
    EXPECT_THAT(table.column<std::string>("to"), ElementsAre("Paris, \"Nord\"", "Lyon"));
    EXPECT_THAT(table.column<tw::Duration>("delay"), ElementsAre(100us, 62s));
    EXPECT_THAT(table.column<double>("delay [ms]", "s"), ElementsAre(1e-4, 62));
    EXPECT_THAT(table.column<double>("rate", "bps"), ElementsAre(2e6, 1e9));
    EXPECT_THAT(table.column<int>("size", "B"), ElementsAre(1500, 2000));
    EXPECT_THAT(table.column<bool>("up"), ElementsAre(true, false));
    EXPECT_THAT(table.column<double>("loss"), ElementsAre(0.007, 0.5));
    EXPECT_EQ(table.rows().front().get<int>("patient(s)"), 3);
    EXPECT_TRUE(table.row(1).isEmpty("patient(s)"));
    EXPECT_EQ(table.getUnit("rate").name(), "Mbps");
    EXPECT_TRUE(table.hasColumn("up"));
    EXPECT_FALSE(table.hasColumn("down"));

    EXPECT_THAT(errorOf([&] { table.column<double>("delay"); }), mentions("t.csv:2", "ms", "plain number"));
    EXPECT_THAT(errorOf([&] { table.column<tw::Duration>("loss"); }), mentions("t.csv:2", "needs a unit"));
    EXPECT_THAT(errorOf([&] { table.column<int>("size", "kB"); }), mentions("t.csv:2", "whole"));
    EXPECT_THAT(errorOf([&] { table.column<bool>("to"); }), mentions("t.csv:2", "true"));
    EXPECT_THAT(errorOf([&] { table.row(1).fail("to", "too far"); }), mentions("t.csv:3: column 1 ('to'): too far"));
    EXPECT_THAT(errorOf([&] { table.row(2); }), mentions("no row 2"));
}

TEST_F(TableTest, ReadsFilesAsSpreadsheetsSaveThem) {
    for (const std::string_view text : {
             "id,minutes\na,1.5\nb,20\nc,2.125\n",
             "\xEF\xBB\xBFminutes,id\r\n1.5,a\r\n20,b\r\n2.125,c",
             "id,minutes\ra,1.5\rb,20\rc,2.125\r",
             "\"id\",\"minutes\"\n\"a\nb\",\"1.5\"\n\"b;c\",\"20\"\n\"c\",\"2.125\"\n",
             "\n,\nid , minutes\n\na, 1.5\n,\nb,\t20\u00A0\nc,2.125\n,\n\n",
             "id;minutes\na;1,5\nb;20\nc;2,125\n",
             "x;minutes\n0,5;1,5\n0,5;20\n0,5;2,125\n",
             "id;minutes\na;1.5\nb;20\nc;2.125\n",
             "id,minutes\na,\"1,5\"\nb,20\nc,\"2,125\"\n",
             "id\tnote\tminutes\na\t\t1,5\nb\t\t20\nc\t\t2,125\n",
             "tags,minutes\na;b,1.5\nc;d,20\ne;f,2.125\n",
             "Treatment times\n\nid,minutes\na,1.5\nb,20\nc,2.125\n",
             "Treatment times;;\nYear;2024;\n;;\nid;ward;minutes\na;x;1,5\nb;x;20\nc;x;2,125\n",
             "sep=;\nid;minutes\na;1,5\nb;20\nc;2,125\n",
             "Title\nminutes,0,1\n1.5,7,7\n20,7,7\n2.125,7,7\n",
             ",minutes\n0,1.5\n1,20\n2,2.125\n",
             "minutes,note,\n1.5,,\n20,,\n2.125,late,\n",
             "minutes,note\n1.5,\n20,\n2.125,\n",
             "ID,MINUTES\na,1.5\nb,20\nc,2.125\n",
             "Minutes,minutes\n0,1.5\n0,20\n0,2.125\n",
             "minutes\n1.5\n20\n2.125\n",
             "minutes\n1,5\n20\n2,125\n",
             "\r\nminutes\r\n1.5\r\n20\r\n2.125\r\n\r\n\"\"\r\n",
             "minutes\r\r\n1.5\r\r\n20\r\r\n2.125\r\r\n",
             "Times\nWard 3\n\nminutes\n1,5\n20\n2,125\n",
             "Times, by patient\nminutes\n1.5\n20\n2.125\n",
         }) {
        SCOPED_TRACE(text);
        EXPECT_NO_THROW(EXPECT_THAT(minutesOf(text), ElementsAre(1.5, 20, 2.125)));
    }
}

TEST_F(TableTest, GuessesNoThousands) {
    EXPECT_THAT(minutesOf("id;minutes\na;1,234\n"), ElementsAre(1.234));
    EXPECT_THAT(minutesOf("x;minutes\n0.5;1.234\n"), ElementsAre(1.234));
    for (const std::string_view text : {"id,minutes\na,\"1,234\"\n", "id;minutes\na;1.234\n", "minutes\n1,234\n",
                                        "id;minutes\na;1.234\nb;1,5\n", "id;minutes\na;1.234,5\n"}) {
        EXPECT_THAT(errorIn(text), mentions("t.csv:2", "thousands")) << text;
    }
}

TEST_F(TableTest, NamesABadCellByFileLineAndColumn) {
    for (const std::string cell : {"", "n/a", "1-2", "1/2", "12:30", "1 234", "2024-01-31", "nan", "5kg", "#DIV/0!"}) {
        EXPECT_THAT(errorIn("Title\r\nid,minutes\r\n\"two\r\nlines\",1\r\n\r\nb," + cell + "\r\nc,3\r\n"),
                    mentions("t.csv:6: column 2 ('minutes'): "));
    }
}

TEST_F(TableTest, AnEmptyRowAmongTheValuesOfOneColumnIsAnEmptyCell) {
    for (const std::string_view text : {"minutes\n1\n\n2\n", "minutes\r\n1\r\n\r\n\r\n2", "minutes\n1\n\"\"\n2\n",
                                        "minutes,\n1,\n,\n2,\n", "Title\nminutes\n \n1\n"}) {
        EXPECT_THAT(errorIn(text), mentions("t.csv:3: column 1 ('minutes'): the cell is empty")) << text;
    }
    EXPECT_THAT(tableOf("name\n\"a\n\nb\"\nc\n").column<std::string>("name"), ElementsAre("a\n\nb", "c"));
}

TEST_F(TableTest, NamesTheCauseOfAFileThatItCannotUse) {
    using namespace std::string_view_literals;
    EXPECT_THAT(errorIn(""), mentions("t.csv", "empty"));
    EXPECT_THAT(errorIn("id,minutes\n,\n"), mentions("t.csv:1", "empty"));
    EXPECT_THAT(errorIn("\xFF\xFEm\0i\0"sv), mentions("UTF-16"));
    EXPECT_THAT(errorIn("id,minutes\na,1\n\"b,2\nc,3\n"), mentions("t.csv:3", "quote"));
    EXPECT_THAT(errorIn("id,minutes\na,1,5\nb,2,5\n"), mentions("t.csv:2", "3 cells", "decimal comma"));
    EXPECT_THAT(errorIn("id,minutes\na,1\nb,2\nTotal,3\n"), mentions("t.csv:4", "Total"));
    EXPECT_THAT(errorIn("minutes,minutes\n1,2\n"), mentions("columns 1 and 2"));
    EXPECT_THAT(errorIn("id,minute\n1,2\n"), mentions("t.csv:1", "did you mean 'minute'"));
    EXPECT_THAT(errorIn("1,2\n3,4\n"), mentions("must name the columns"));
    EXPECT_THAT(errorIn("Ward,North\nid,minutes\na,1\n"), mentions("line 2", "delete the rows above"));
    EXPECT_THAT(errorIn("minutes\nn/a\n1\n"), mentions("t.csv:2: column 1 ('minutes'): 'n/a' is not a number"));
    EXPECT_THAT(errorOf([&] { tw::Table::read(folder / "none.csv"); }), mentions("none.csv", "No such file"));
    EXPECT_THAT(errorOf([&] { tw::Table::read(folder); }), mentions("directory"));
}

TEST_F(TableTest, ReadsAFileOnceInASimulation) {
    Stage first;
    const std::string path = write("t.csv", "n\n1\n");
    EXPECT_THAT(tw::Table(&first.script, path).column<int>("n"), ElementsAre(1));
    write("t.csv", "n\n2\n");
    EXPECT_THAT(tw::Table(&first.addScript("other"), folder / "." / "t.csv").column<int>("n"), ElementsAre(1));
    Stage second;
    EXPECT_THAT(tw::Table(&second.script, path).column<int>("n"), ElementsAre(2));
}

}  // namespace
