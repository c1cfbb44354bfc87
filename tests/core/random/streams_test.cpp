#include <gmock/gmock.h>
#include <tickwork/model/rng.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "../../../core/random/random_streams.h"
#include "support/errors.h"

namespace {

using namespace std::chrono_literals;
using support::errorOf;
using support::mentions;
using testing::ElementsAre;
using tickwork::Config;
using tickwork::RandomStreams;
using tickwork::Rng;

RandomStreams streamsFor(const std::string& options) {
    return RandomStreams{Config::fromString("[General]\n" + options)};
}

std::uint32_t nextTwisterWord(Rng& rng) { return static_cast<std::uint32_t>(rng.uniform01() * 0x1p32); }

/// The first word of a module's generator, which tells its seed.
std::uint32_t firstWord(const std::string& options, std::string_view path = "Net", int localNumber = 0) {
    const RandomStreams streams = streamsFor(options);
    Rng rng = streams.makeStream(path, localNumber);
    return nextTwisterWord(rng);
}

std::uint32_t firstWordOfSeed(std::uint32_t seed) { return static_cast<std::uint32_t>(std::mt19937{seed}()); }

/// What OMNeT++ draws first in run 0.
template <class Draw>
auto firstOmnetppDraws(std::size_t count, Draw draw) {
    const RandomStreams streams = streamsFor("rng-class = cMersenneTwister");
    Rng rng = streams.makeStream("Net");
    std::vector<decltype(draw(rng))> values(count);
    std::generate(values.begin(), values.end(), [&] { return draw(rng); });
    return values;
}

TEST(OmnetppMode, GivesTheReferenceValuesBitForBit) {
    EXPECT_THAT(firstOmnetppDraws(3, nextTwisterWord), ElementsAre(2357136044, 2546248239, 3071714933));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return rng.uniform01(); }),
                ElementsAre(0.548813502304256, 0.5928446163889021, 0.715189364971593));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return rng.uniform(2, 5); }),
                ElementsAre(3.646440506912768, 3.778533849166706, 4.145568094914779));
    EXPECT_THAT(firstOmnetppDraws(10, [](Rng& rng) { return rng.intuniform(1, 6); }),
                ElementsAre(5, 6, 1, 4, 4, 4, 2, 4, 6, 3));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return rng.exponential(2); }),
                ElementsAre(1.591749009131551, 1.7971207769678823, 2.5118615160947786));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return static_cast<std::int64_t>(rng.exponential(2s).ticks()); }),
                ElementsAre(1591749009132, 1797120776968, 2511861516095));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return rng.normal(10, 2); }),
                ElementsAre(7.8940196564660745, 11.7695615648233, 11.705141350068258));
    EXPECT_THAT(firstOmnetppDraws(3, [](Rng& rng) { return rng.truncnormal(0, 1); }),
                ElementsAre(0.8847807824116503, 0.8525706750341293, 0.7198867093090295));
    EXPECT_THAT(firstOmnetppDraws(10, [](Rng& rng) { return int{rng.bernoulli(0.6)}; }),
                ElementsAre(1, 1, 0, 0, 0, 0, 1, 0, 1, 0));
}

TEST(OmnetppMode, PassesOmnetppsSelfTest) {
    const RandomStreams streams = streamsFor("seed-0-mt = 1");
    Rng rng = streams.makeStream("Net");
    for (int i = 0; i < 10'000; ++i) rng.uniform01();
    EXPECT_EQ(nextTwisterWord(rng), 2915232614);
}

TEST(OmnetppMode, ADrawWithOnlyOneOutcomeStillUsesAWord) {
    const auto wordsAfter = firstOmnetppDraws(1, [](Rng& rng) {
        rng.uniform(3, 3);
        rng.intuniform(3, 3);
        rng.bernoulli(1);
        return nextTwisterWord(rng);
    });
    EXPECT_EQ(wordsAfter[0], firstOmnetppDraws(4, nextTwisterWord)[3]);
}

TEST(OmnetppMode, IsSelectedByAnyOfItsOptions) {
    for (const char* option : {"rng-class = cMersenneTwister", "rng-class = \"omnetpp::cMersenneTwister\"",
                               "num-rngs = 1", "seed-0-mt = 5", "**.rng-0 = 0"}) {
        EXPECT_TRUE(streamsFor(option).isShared()) << option;
    }
    for (const char* option : {"", "seed-set = 3", "rng-class = Xoshiro256"}) {
        EXPECT_FALSE(streamsFor(option).isShared()) << option;
    }
}

TEST(OmnetppMode, SeedsFromTheSeedSetUnlessASeedIsGiven) {
    EXPECT_EQ(firstWord("num-rngs = 3\nseed-set = 5", "Net", 2), firstWordOfSeed(17));
    EXPECT_EQ(firstWord("num-rngs = 3\nseed-2-mt = 99", "Net", 2), firstWordOfSeed(99));
    EXPECT_EQ(firstWord("num-rngs = 3\nseed-2-mt = 99", "Net", 1), firstWordOfSeed(1));
}

TEST(OmnetppMode, ModulesShareAGenerator) {
    const RandomStreams streams = streamsFor("num-rngs = 1");
    Rng a = streams.makeStream("Net.a");
    Rng b = streams.makeStream("Net.b");
    EXPECT_EQ(nextTwisterWord(a), 2357136044);
    EXPECT_EQ(nextTwisterWord(b), 2546248239);
}

TEST(OmnetppMode, MapsLocalNumbersToGenerators) {
    const std::string options =
        "num-rngs = 20\n*.a.rng-0 = 2\n*.host[*].rng-0 = index\n**.app.rng-1 = parent.index + 1";
    EXPECT_EQ(firstWord(options, "Net.a"), firstWordOfSeed(2));
    EXPECT_EQ(firstWord(options, "Net.b"), firstWordOfSeed(0));
    EXPECT_EQ(firstWord(options, "Net.host[12]"), firstWordOfSeed(12));
    EXPECT_EQ(firstWord(options, "Net.host[12].app", 1), firstWordOfSeed(13));
}

TEST(OmnetppMode, BadOptionsNameTheCause) {
    const auto errorFor = [](const char* options, int local = 0) {
        return errorOf([&] { firstWord(options, "Net.a", local); });
    };
    EXPECT_THAT(errorFor("rng-class = cLCG32"), mentions("cLCG32", "cMersenneTwister"));
    EXPECT_THAT(errorFor("rng-class = Xoshiro256\nnum-rngs = 2"), mentions("only with cMersenneTwister"));
    EXPECT_THAT(errorFor("num-rngs = 0"), mentions("num-rngs = 0", "from 1"));
    EXPECT_THAT(errorFor("num-rngs = 2", 2), mentions("Net.a", "generator 2", "num-rngs is 2"));
    EXPECT_THAT(errorFor("**.rng-0 = 1"), mentions("**.rng-0 = 1", "num-rngs is 1"));
    EXPECT_THAT(errorFor("**.rng-0 = index"), mentions("**.rng-0 = index", "not in a module vector"));
    EXPECT_THAT(errorFor("", -1), mentions("stream -1"));
}

TEST(OwnStreams, DependOnSeedSetPathNumberAndIncarnationAlone) {
    const RandomStreams streams = streamsFor("");
    std::set<std::uint64_t> firsts{streamsFor("seed-set = 1").makeStream("Net.a[0]")()};
    for (int i = 0; i < 1000; ++i) {
        for (const int local : {0, 1}) {
            for (const unsigned incarnation : {0U, 1U}) {
                firsts.insert(streams.makeStream(fmt::format("Net.a[{}]", i), local, incarnation)());
            }
        }
    }
    EXPECT_EQ(firsts.size(), 4001);
    EXPECT_EQ(streams.makeStream("Net.a[7]")(), streamsFor("").makeStream("Net.a[7]")());
}

// Published results depend on these. A change here changes every user's runs.
TEST(OwnStreams, KeepTheirValuesBetweenReleasesAndCompilers) {
    Rng rng = streamsFor("").makeStream("Net.source");
    EXPECT_EQ(rng(), 5437622282508694869U);
    EXPECT_EQ(rng.exponential(1), 3.2223653471209723);
    EXPECT_EQ(rng.normal(0, 1), 0.4463416553457246);
    EXPECT_EQ(rng.intuniform(0, 999), 68);
}

TEST(OwnStreams, ServeTheStandardAlgorithms) {
    static_assert(std::uniform_random_bit_generator<Rng>);
    std::vector<int> sorted(50);
    std::iota(sorted.begin(), sorted.end(), 0);
    std::vector<int> shuffled = sorted;
    std::shuffle(shuffled.begin(), shuffled.end(), Rng{1});
    EXPECT_NE(shuffled, sorted);
    EXPECT_TRUE(std::is_permutation(shuffled.begin(), shuffled.end(), sorted.begin()));
}

}  // namespace
