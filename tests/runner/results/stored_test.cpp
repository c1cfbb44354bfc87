// Whatever reads the files of version 0.1.0 reads today's to the same values.

#include "fixture.h"

namespace {

class Stored : public InScratchFolder {
protected:
    void SetUp() override {
        ASSERT_EQ(runNet(configOf("sim-time-limit = 4s\nrecord-csv-results = true\n*.tallies = ${n=2}\n"
                                  "**.result-recording-modes = +vector,+histogram\n"
                                  "**.tally[1].*.vector-record-eventnumbers = false\n")),
                  "");
    }

    const std::string stored_ = STORED_RESULTS "/General-n=2-#0";
    const std::string today_ = "results/General-n=2-#0";
};

TEST_F(Stored, ScalarAndVectorFiles) {
    EXPECT_EQ(OmnetppFile{stored_ + ".sca"}.scalar("Net.tally[1] seen:mean"), 2.5);
    EXPECT_THAT(OmnetppFile{stored_ + ".vec"}.results.at("vector Net.tally[1] seen:vector").samples.at(3),
                ElementsAre("3.25", "4"));
    for (const char* extension : {".sca", ".vec"}) {
        const OmnetppFile then{stored_ + extension};
        const OmnetppFile now{today_ + extension};
        EXPECT_EQ(now.variables, then.variables);
        EXPECT_EQ(now.config, then.config);
        for (const auto& [name, value] : then.attributes) {
            const bool differsEachTime = name.starts_with("datetime") || name == "processid";
            EXPECT_TRUE(now.attributes.at(name) == value || differsEachTime) << name;
        }
        EXPECT_EQ(now.results.size(), then.results.size());
        for (const auto& [key, a] : then.results) {
            const readers::Result& b = now.results.at(key);
            EXPECT_EQ(std::tie(b.value, b.attributes, b.fields, b.bins, b.samples),
                      std::tie(a.value, a.attributes, a.fields, a.bins, a.samples))
                << key;
        }
    }
}

TEST_F(Stored, CsvKeepsItsColumnsInTheirPlaces) {
    const std::string text = readers::readText(stored_ + ".csv");
    EXPECT_THAT(readers::readText(today_ + ".csv"), testing::StartsWith(text.substr(0, text.find('\n')) + ','));
    const auto then = readers::readCsv(stored_ + ".csv");
    const auto now = readers::readCsv(today_ + ".csv");
    ASSERT_EQ(now.size(), then.size());
    for (std::size_t row = 0; row < then.size(); ++row) EXPECT_THAT(now[row], testing::IsSupersetOf(then[row]));
}

}  // namespace
