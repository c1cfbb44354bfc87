#include "parts/input_data/data_folder.h"

#include <tickwork/config/study.h>

namespace {

using Path = std::filesystem::path;

struct Hospital : tw::Module {
    tw::Param<std::vector<int>> doctors{this, "doctors", {.defaultValue = {1, 2}}};
    tw::Param<std::vector<tw::Duration>> shifts{this, "shifts", {.defaultValue = {8h, 30min}}};
    tw::Param<std::vector<std::vector<double>>> sizes{this, "sizes", {.defaultValue = tw::Expr{"[]"}, .unit = "B"}};
    tw::Param<std::vector<bool>> open{this, "open", {.defaultValue = std::vector<bool>{}}};
    tw::VolatileParam<std::vector<int>> dice{this, "dice", {.defaultValue = {0}}};
    tw::Param<int> night{this, "night", {.defaultValue = tw::Expr{"doctors[size(doctors) - 1]"}}};
    tw::Param<Path> plan{this, "plan", {.defaultValue = "plan.csv"}};
    tw::Param<std::vector<Path>> logs{this, "logs", {.defaultValue = tw::Expr{"[]"}}};
    tw::VolatileParam<Path> next{this, "next", {.defaultValue = ""}};
};

using ListAndPathTest = support::DataFolderTest;

TEST_F(ListAndPathTest, ListsConvertItemByItem) {
    tw::Simulation sim{
        ini("*.doctors = [2, 5,\n  2 * 2,]\n*.sizes = [[1kB, 8b], []]\n*.open = [true, 1 > 2]\n"
            "*.dice = [intuniform(1, 1000000), 7]")};
    const auto& hospital = sim.build<Hospital>();
    EXPECT_THAT(hospital.doctors(), ElementsAre(2, 5, 4));
    EXPECT_THAT(hospital.shifts(), ElementsAre(8h, 30min));
    EXPECT_THAT(hospital.sizes(), ElementsAre(ElementsAre(1000, 1), IsEmpty()));
    EXPECT_EQ(hospital.sizes.str(), "[[1000B, 1B], []]");
    EXPECT_EQ(hospital.open.str(), "[true, false]");
    EXPECT_EQ(hospital.night(), 4);
    EXPECT_NE(hospital.dice(), hospital.dice());
}

TEST_F(ListAndPathTest, AParentAssignsThem) {
    Stage stage;
    const auto& hospital = stage.script.add<Hospital>(
        "hospital", tw::Assign{"sizes", std::vector<std::vector<int>>{{3}}}, tw::Assign{"plan", folder / "p.csv"},
        tw::Assign{"shifts", std::vector<tw::Duration>{1h}});
    EXPECT_THAT(hospital.sizes(), ElementsAre(ElementsAre(3)));
    EXPECT_THAT(hospital.shifts(), ElementsAre(1h));
    EXPECT_EQ(hospital.plan(), folder / "p.csv");
}

TEST_F(ListAndPathTest, ABadListNamesTheLineAndTheItem) {
    const auto errorWith = [](const std::string& line) {
        return errorOf([&] { tw::Simulation{ini(line)}.build<Hospital>(); });
    };
    EXPECT_THAT(errorWith("*.doctors = [1, 2.5]"), mentions("<string>:2", "element 1", "whole"));
    EXPECT_THAT(errorWith("*.shifts = [1h, 2]"), mentions("element 1", "unit"));
    EXPECT_THAT(errorWith("*.doctors = 3"), mentions("a list in brackets"));
    EXPECT_THAT(errorWith("*.doctors = 3, 4"), mentions("a list goes in [...]"));
    EXPECT_THAT(errorWith("*.doctors = [3 4]"), mentions("',' or ']'"));
    EXPECT_THAT(errorWith("*.night = [3]"), mentions("expected a number"));
    EXPECT_THAT(errorWith("*.night = doctors[2]"), mentions("no element 2", "size is 2"));
    EXPECT_THAT(errorWith("*.plan = 3"), mentions("a string in quotes"));
}

TEST_F(ListAndPathTest, APathCountsFromTheIniFileThatSetsIt) {
    write("site/more.ini", "*.plan = \"plan.csv\"\n*.next = string(night) + \".csv\"");
    tw::Simulation sim{configOf("include site/more.ini\n*.logs = [\"a.log\", \"/b.log\", \"\", plan]")};
    const auto& hospital = sim.build<Hospital>();
    EXPECT_EQ(hospital.plan(), folder / "site/plan.csv");
    EXPECT_EQ(hospital.next(), folder / "site/2.csv");
    EXPECT_THAT(hospital.logs(), ElementsAre(folder / "a.log", Path{"/b.log"}, Path{}, hospital.plan()));
}

TEST_F(ListAndPathTest, APathOnTheCommandLineCountsFromTheWorkingFolder) {
    const auto document = tw::IniDocument::fromFiles({write("omnetpp.ini", "")}, {{"*.plan", "\"here.csv\""}});
    tw::Simulation sim{tw::Study{document}.run(0)};
    EXPECT_EQ(sim.build<Hospital>().plan(), std::filesystem::current_path() / "here.csv");
}

}  // namespace
