#include "support/errors.h"

#include <tickwork/config/study.h>

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace tickwork {
namespace {

using support::errorOf;
using support::mentions;
using testing::ElementsAre;

std::vector<std::string> linesOf(const Config& config) {
    std::vector<std::string> lines;
    for (const Entry& entry : config.entries())
        lines.push_back(fmt::format("{}:{}={}", entry.location.line, entry.key, entry.value));
    return lines;
}

std::string readingError(std::string_view text) {
    return errorOf([&] { IniDocument::fromString(text); });
}

TEST(IniReader, RefusesWhatCanBeReadInTwoWays) {
    const auto errorFor = [](const std::string& text) {
        return errorOf([&] {
            const Config config = Config::fromString(text);
            config.variable("resultdir");
            config.entries().front().expression();
        });
    };
    EXPECT_THAT(errorFor("description = a\n  repeat = 5"), mentions(":1", "indented deeper"));
    EXPECT_THAT(errorFor("result-dir = D:\\out\\\n*.a = 1"), mentions(":1", "backslash"));
    EXPECT_THAT(errorFor("result-dir = run#1"), mentions(":1", "comment or belong"));
    EXPECT_THAT(errorFor("result-dir = out ; today's"), mentions(":1", "comment or belong"));
    EXPECT_THAT(errorFor("result-dir = 'out'"), mentions(":1", "single quotes"));
    EXPECT_THAT(errorFor("result-dir = ~/out"), mentions(":1", "home folder"));
    EXPECT_THAT(errorFor("# old\r*.a = 1\r\n*.b = 2\n"), mentions("carriage return"));
    EXPECT_THAT(errorFor("*.a = ${0,5, 0,7}"), mentions(":1", "'0,5' may be one number or two"));
    EXPECT_THAT(errorFor("*.a = ${1,000}"), mentions(":1", "'1,000' may be one number or two"));
    EXPECT_THAT(errorFor("*.a = ${0...5}"), mentions(":1", "third dot"));
    EXPECT_THAT(errorFor("*.a = exp(-x^2)"), mentions(":1", "-(a^b) or (-a)^b"));
}

TEST(IniReader, ReadsTheOrdinaryKinOfWhatItRefuses) {
    EXPECT_THAT(
        linesOf(Config::fromString("result-dir = \"run#1\" # a\n*.a = 5#five\n*.b = x ?\n  this.c == 1 : ${1,2}")),
        ElementsAre("1:result-dir=\"run#1\"", "2:*.a=5", "3:*.b=x ?\n  this.c == 1 : 1"));
    EXPECT_THAT(linesOf(Config::fromString("*.s = \"a \\\nb.c = 1\"")), ElementsAre("1:*.s=\"a b.c = 1\""));
}

TEST(IniReader, ReadsFilesAsPeopleSaveThem) {
    for (const std::string_view text :
         {"[A]\na.x = 1\na.é = 2\n", "\xEF\xBB\xBF[A]\r\na.x = 1\r\na.é = 2", "[A] \na.x=1\t\na.é\t=  2 \n\n",
          "[ Config  A ] # first\n  a.x = 1 # one\n  a.é = 2\n    # it's \"two\n",
          "\t[A]\n\ta.x = 1\n\ta.é = 2\n  ; end"}) {
        EXPECT_THAT(linesOf(Config::fromString(text, "A")), ElementsAre("2:a.x=1", "3:a.é=2")) << text;
    }
}

TEST(IniReader, SplitsLinesOfEveryLengthAtTheFirstEqualsSign) {
    const std::string value = R"("a ; b # c = [d] ~]= ^ %41 é : e")";
    for (std::size_t length = 1; length < 260; ++length) {
        const std::string name(length, 'n');
        const std::string key = name + "[0].~^%3d;x:y";
        const std::string text = fmt::format("[{0}]\n{1}={2}{0}\n[{0}2]", name, key, value);
        EXPECT_THAT(IniDocument::fromString(text).sectionNames(), ElementsAre(name, name + '2'));
        EXPECT_THAT(linesOf(Config::fromString(text, name)), ElementsAre(fmt::format("2:{}={}{}", key, value, name)));
        EXPECT_THAT(readingError(fmt::format("{}: 1", name)), mentions("key = value"));
        for (const char* form : {"[{}", "[{}] junk", "[{0}]{0}]", "[{}] = 1"}) {
            EXPECT_THAT(readingError(fmt::format(fmt::runtime(form), name)), mentions("must end in ]"));
        }
    }
}

TEST(IniReader, JoinsLinesBeforeItCutsComments) {
    EXPECT_THAT(linesOf(Config::fromString(
                    "a.x = \"one \\\ntwo\"\n# eats \\\na.y = 1\na.z = 1 + # first\n  # nothing\n  2\na.w\n = 3\\")),
                ElementsAre("1:a.x=\"one two\"", "5:a.z=1 +\n\n  2", "8:a.w=3"));
}

TEST(IniReader, KeepsWhatInihWouldCut) {
    const std::string name(300, 'n');
    const std::string value = "\"a ; b # c \\\" = " + std::string(5000, 'v') + "\"";
    EXPECT_THAT(linesOf(Config::fromString(fmt::format("[{0}]\n{0}:vector.x = {1}", name, value), name)),
                ElementsAre(fmt::format("2:{}:vector.x={}", name, value)));
}

TEST(IniReader, NamesThePlaceAndCauseOfAMistake) {
    EXPECT_THAT(readingError("\nnetwork: Net"), mentions(":2", "network: Net", "key = value"));
    EXPECT_THAT(readingError("= 1"), mentions(":1", "key"));
    EXPECT_THAT(readingError("[A] junk"), mentions("[A] junk", "]"));
    EXPECT_THAT(readingError("[1st]"), mentions("[1st]", "letter"));
    EXPECT_THAT(readingError("[A]\n[Config A]"), mentions(":2", "line 1"));
    EXPECT_THAT(readingError("a.x = \"one\n two\""), mentions("a.x", "still open"));
    EXPECT_THAT(readingError("a.x = 1 +\n\n  2"), mentions(":3", "indented"));
    EXPECT_THAT(readingError("#% old-wildcards"), mentions("wildcards"));
    EXPECT_THAT(readingError({"\xFF\xFE[\0A\0]\0", 8}), mentions("UTF-16"));
    EXPECT_THAT(readingError("# title\r[A]\r"), mentions("carriage return"));
    EXPECT_THAT(readingError("a.x\u00A0= 1"), mentions("no-break space"));
    EXPECT_THAT(readingError("a.x = \"one\u201D"), mentions("curly"));
    EXPECT_THAT(errorOf([] { Config::fromString("a.x = 1\n  a.y = 2").entries()[0].expression(); }),
                mentions(":1", "indented deeper"));
}

TEST(IniDocument, OrdersBasesByC3) {
    const auto document = IniDocument::fromString(
        "[Study]\nextends = Mac Traffic\n[Mac]\nextends = Phy\n[Phy]\nextends = Common\n"
        "[Traffic]\nextends = Common\n[Common]\n[General]");
    EXPECT_THAT(document.sectionNames(), ElementsAre("Study", "Mac", "Phy", "Traffic", "Common", "General"));
    EXPECT_THAT(document.chain("Study"), ElementsAre("Study", "Mac", "Phy", "Traffic", "Common", "General"));
    EXPECT_THAT(errorOf([&] { document.chain("Stduy"); }), mentions("Stduy", "'Study'"));
}

TEST(IniDocument, RefusesImpossibleInheritance) {
    EXPECT_THAT(readingError("[General]\n[A]\n[B]\nextends = General, A"), mentions(":4", "order"));
    EXPECT_THAT(readingError("[A]\n[B]\nextends = A, A"), mentions(":3", "once"));
    EXPECT_THAT(readingError("[A]\nextends = B\n[B]\nextends = A"), mentions("A extends B extends A"));
    EXPECT_THAT(readingError("extends = A\n[A]"), mentions("General cannot"));
    std::string deep;
    for (int i = 0; i < 5000; ++i) deep += fmt::format("[S{}]\nextends = S{}\n", i, i + 1);
    EXPECT_THAT(readingError(deep + "[S5000]"), mentions("limit"));
}

TEST(IniDocument, PutsTheCommandLineFirstAndInByteOrder) {
    const auto document = IniDocument::fromString(
        "a.x = 0", {{"b.x", "1"}, {"a.x", "2 # kept"}, {"b.x", "3"}, {"vector-recording", "false"}});
    EXPECT_THAT(linesOf(Study{document}.run(0)),
                ElementsAre("0:a.x=2 # kept", "0:b.x=3", "0:**.vector-recording=false", "1:a.x=0"));
    EXPECT_THAT(errorOf([] {
                    IniDocument::fromString("", {{"a.x", ""}});
                }),
                mentions("command line", "a.x", "missing"));
}

class IniFiles : public testing::Test {
protected:
    void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
    void TearDown() override { std::filesystem::remove_all(folder_); }

    std::string pathOf(const std::string& name) const { return folder_ + "/" + name; }
    std::string write(const std::string& name, std::string_view text) const {
        std::filesystem::create_directories(std::filesystem::path{pathOf(name)}.parent_path());
        std::ofstream{pathOf(name)} << text;
        return pathOf(name);
    }
    static std::string errorOfFile(const std::string& path) {
        return errorOf([&] { Config::fromFile(path); });
    }

private:
    std::string folder_ = testing::TempDir() + "tickwork-ini-XXXXXX";
};

TEST_F(IniFiles, AnIncludeStartsInTheCurrentSectionAndRestoresIt) {
    write("sub/more values.ini", "a.second = 2\ninclude last.ini\n[B]\na.other = 0");
    write("sub/last.ini", "\n\na.third = 3");
    const std::string main =
        write("main.ini", "[A]\ninclude sub/more values.ini # note\n  a.fourth = 4\n[B]\na.more = 1");
    EXPECT_THAT(linesOf(Config::fromFile(main, "A")), ElementsAre("1:a.second=2", "3:a.third=3", "3:a.fourth=4"));
    EXPECT_THAT(linesOf(Config::fromFile(main, "B")), ElementsAre("4:a.other=0", "5:a.more=1"));
}

TEST_F(IniFiles, AFileNameIsRelativeToTheFileThatHoldsIt) {
    const Option trace{{.name = "test-trace-file", .type = OptionType::Filename, .defaultValue = "${configname}.log"}};
    write("sub/more.ini", "test-trace-file = \"t\" + \".log\"");
    const std::string main =
        write("main.ini", "[General]\n[A]\ninclude sub/more.ini\n[B]\ntest-trace-file = /var/t.log");
    EXPECT_EQ(Config::fromFile(main).getString(trace), pathOf("General.log"));
    EXPECT_EQ(Config::fromFile(main, "A").getString(trace), pathOf("sub/t.log"));
    EXPECT_EQ(Config::fromFile(main, "B").getString(trace), "/var/t.log");
    EXPECT_EQ(Study{IniDocument::fromFiles({main}, {{"test-trace-file", "here.log"}})}.run(0).getString(trace),
              "here.log");
}

TEST_F(IniFiles, RefusesWhatCannotBeRead) {
    EXPECT_THAT(errorOfFile(pathOf("none.ini")), mentions("none.ini", "No such file"));
    EXPECT_THAT(errorOfFile(pathOf("")), mentions("directory"));
    EXPECT_THAT(errorOfFile(write("a.ini", "\ninclude gone.ini")), mentions("a.ini:2", "gone.ini"));
    EXPECT_THAT(errorOfFile(write("self.ini", "include ./self.ini")), mentions("self.ini:1", "itself"));
}

TEST_F(IniFiles, RefusesInputPastItsLimits) {
    std::filesystem::resize_file(write("large.ini", ""), 33 << 20);
    EXPECT_THAT(errorOfFile(pathOf("large.ini")), mentions("limit of 32 MiB"));
    for (int i = 0; i < 70; ++i)
        write(fmt::format("{}.ini", i), fmt::format("include {0}.ini\ninclude {0}.ini", i + 1));
    write("70.ini", "");
    EXPECT_THAT(errorOfFile(pathOf("0.ini")), mentions("deeper than the limit"));
    EXPECT_THAT(errorOfFile(pathOf("50.ini")), mentions("more often than the limit"));
}

}  // namespace
}  // namespace tickwork
