#include "support/errors.h"

#include <tickwork/runner/json.h>
#include <tickwork/tickwork.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/queue.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/stack.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/variant.hpp>

#include <random>
#include <sstream>
#include <unordered_map>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;
using support::errorOf;
using support::mentions;

struct Packet {
    int destination = 7;
    tw::SimTime created;
    TICKWORK_FIELDS(destination, created)
};
static_assert(std::is_aggregate_v<Packet>);

struct Tree {
    std::vector<Tree> children;
    TICKWORK_FIELDS(children)
};

struct CerealTree {
    std::vector<CerealTree> children;
    void serialize(auto& archive) { archive(children); }
};

struct Versioned {
    int number = 1;
    void serialize(auto& archive, std::uint32_t /*version*/) { archive(number); }
};

struct Sealed {
    Versioned versioned;
    Packet packet;
    void serialize(auto& archive) { archive(versioned, packet); }
};

struct Blank {
    TICKWORK_FIELDS()
};

struct Heir : Packet {
    int extra = 0;
};

struct Tagged : Packet {
    int tag = 1;
    TICKWORK_FIELDS(static_cast<Packet&>(*this), tag)
};

enum class Colour : std::uint8_t { Red, Green };

struct Everything {
    bool flag = true;
    Colour colour = Colour::Green;
    std::uint64_t large = ~0ULL;
    float real = 0.1F;
    std::chrono::milliseconds wait = 1500ms;
    std::chrono::duration<double> rough = 0.25s;
    std::string text = "h\xff";
    std::vector<std::byte> bytes{std::byte{1}, std::byte{200}};
    std::vector<bool> bits{true, false};
    std::deque<short> line{-1, 2};
    std::list<std::string> words{"a", "b"};
    std::array<bool, 2> both{false, true};
    int plain[2] = {4, 5};
    std::set<int> keys{3, 1};
    std::multimap<int, double> many{{1, 2.5}, {1, 0.5}};
    std::map<std::string, int> named{{"x", 1}};
    std::queue<int> queue{std::deque{1, 2}};
    std::stack<int> stack{std::deque{1, 2}};
    std::priority_queue<int> heap{std::less<int>{},
                                  std::vector{1, 3, 2}};  // NOLINT(modernize-use-transparent-functors)
    std::optional<std::optional<int>> maybe{std::in_place};
    std::variant<std::monostate, int, std::string> choice = "s";
    std::tuple<int, std::pair<char, bool>> tuple{1, {'a', true}};
    TICKWORK_FIELDS(flag, colour, large, real, wait, rough, text, bytes, bits, line, words, both, plain, keys, many,
                    named, queue, stack, heap, maybe, choice, tuple)
};

std::string bytesOf(const auto& value) {
    std::string bytes;
    tw::encode(bytes, value);
    return bytes;
}

template <class T>
T decoded(std::string_view bytes) {
    return tw::decode<T>(bytes);
}

template <class T>
T parsed(std::string_view json) {
    T value{};
    tw::assignFromJson(tw::viewFields(value), json);
    return value;
}

template <class T>
std::string parseError(std::string_view json) {
    return errorOf([&] { parsed<T>(json); });
}

std::string jsonOf(auto value) { return tw::toJson(tw::viewFields(value)); }

template <class T>
const tw::MessageType& typeOf() {
    return *tw::AnyMessage::of(T{}).view().type;
}

TEST(Fields, GiveTheBytesThatCerealGives) {
    Everything e;
    std::ostringstream out;
    cereal::BinaryOutputArchive{out}(e.flag, e.colour, e.large, e.real, e.wait, e.rough, e.text, e.bytes, e.bits,
                                     e.line, e.words, e.both, e.plain, e.keys, e.many, e.named, e.queue, e.stack,
                                     e.heap, e.maybe, e.choice, e.tuple);
    EXPECT_EQ(bytesOf(e), out.str());
}

TEST(Fields, ComeBackFromBytesAndFromJson) {
    auto changed = parsed<Everything>(R"({"flag": false, "bits": [], "keys": [9], "choice": {"index": 1, "value": 4},
        "heap": [1, 9, 5], "maybe": null, "named": {"y": 2, "z": 3}, "wait": "2s", "text": "", "plain": [0, 0]})");
    EXPECT_EQ(changed.heap.top(), 9);
    EXPECT_EQ(changed.named.at("z"), 3);
    EXPECT_EQ(changed.wait, 2s);
    const std::string bytes = bytesOf(changed);
    EXPECT_EQ(jsonOf(decoded<Everything>(bytes)), jsonOf(changed));
    tw::assignFromJson(tw::viewFields(changed), jsonOf(Everything{}));
    EXPECT_EQ(bytesOf(changed), bytesOf(Everything{}));
}

TEST(Fields, MixWithSerializeMembersWhichShareOneArchive) {
    std::vector<Sealed> two(2);
    two[1].packet.destination = 9;
    EXPECT_EQ(bytesOf(two).size(), 8 + 4 + 2 * (4 + 4 + 16));  // The version is there once.
    EXPECT_EQ(decoded<std::vector<Sealed>>(bytesOf(two))[1].packet.destination, 9);
    EXPECT_EQ(parsed<Sealed>(jsonOf(two[1])).packet.destination, 9);
    EXPECT_THAT(parseError<Sealed>(R"({"packet": {}})"), mentions("Sealed", "TICKWORK_FIELDS"));
}

TEST(Fields, EncodeAnUnorderedContainerWhateverItsHistory) {
    std::unordered_map<int, int> up;
    std::unordered_map<int, int> down(1000);
    for (int i = 0; i < 50; ++i) up[i] = down[49 - i] = 1;
    EXPECT_EQ(bytesOf(up), bytesOf(down));
    EXPECT_EQ(decoded<decltype(up)>(bytesOf(down)), up);
}

class Account {
public:
    explicit Account(int opening) : balance_(opening), unlisted_(opening) {}
    int getSum() const { return balance_ + unlisted_; }

private:
    int balance_;
    int unlisted_;
    TICKWORK_FIELDS(balance_)
};

TEST(Fields, DecodePrivateMembersIntoAnObjectThatExists) {
    const std::string bytes = bytesOf(Account{100});
    std::string_view rest = bytes;
    Account account{1};
    tw::decode(rest, account);
    EXPECT_EQ(account.getSum(), 101);
}

TEST(Fields, AreNotInherited) {
    EXPECT_THAT(errorOf([] { tw::messageFromJson(typeOf<Heir>(), "{}"); }), mentions("Heir", "TICKWORK_FIELDS"));
    EXPECT_EQ(tw::toText(Tagged{}), "{Packet: {destination: 7, created: 0s}, tag: 1}");
}

TEST(Fields, EnterHashesOnlyWhereStoredHashesHaveThem) {
    EXPECT_TRUE(typeOf<Packet>().isHashed);
    EXPECT_TRUE((typeOf<std::vector<std::pair<std::string, std::optional<std::array<Sealed, 1>>>>>().isHashed));
    EXPECT_TRUE((typeOf<tw::detail::Question<int, int>>().isHashed));
    EXPECT_FALSE((typeOf<tw::detail::Question<std::set<int>, int>>().isHashed));
    EXPECT_FALSE((typeOf<std::map<int, int>>().isHashed));
    EXPECT_FALSE(typeOf<std::vector<std::variant<int>>>().isHashed);
    EXPECT_FALSE(typeOf<std::queue<int>>().isHashed);
    EXPECT_FALSE(typeOf<std::chrono::seconds>().isHashed);
}

TEST(Fields, RefuseDamagedBytes) {
    const std::string huge = bytesOf(std::uint64_t{1} << 60);
    EXPECT_THAT(errorOf([] { decoded<bool>("\2"); }), mentions("bool"));
    EXPECT_THAT(errorOf([] { decoded<std::variant<int>>(bytesOf(-1)); }), mentions("variant"));
    EXPECT_THAT(errorOf([] { decoded<std::set<int>>(bytesOf(std::vector{1, 1})); }), mentions("twice"));
    EXPECT_THAT(errorOf([&] { decoded<std::string>(huge); }), mentions("ends before"));
    EXPECT_THAT(errorOf([&] { decoded<std::vector<Packet>>(huge); }), mentions("ends before"));
    EXPECT_THAT(errorOf([&] { decoded<std::vector<Blank>>(huge); }), mentions("million"));
    EXPECT_EQ(decoded<std::vector<Blank>>(bytesOf(std::vector<Blank>(3))).size(), 3);
    std::string deep;
    for (int i = 0; i < 100'000; ++i) tw::encode(deep, std::uint64_t{1});
    EXPECT_THAT(errorOf([&] { decoded<Tree>(deep); }), mentions("nested"));
    EXPECT_THAT(errorOf([&] { decoded<CerealTree>(deep); }), mentions("nested"));
    std::string wide;  // Each count alone would fit.
    for (int i = 0; i < 2000; ++i) tw::encode(wide, std::uint64_t{5000});
    EXPECT_THAT(errorOf([&] { decoded<CerealTree>(wide); }), mentions("ends before"));
}

TEST(Fields, TurnAnyDamageIntoAnErrorOrASoundValue) {
    std::mt19937 random{1};
    int refused = 0;
    for (int i = 0; i < 2000; ++i) {
        std::string bytes = bytesOf(Everything{});
        bytes[random() % bytes.size()] = static_cast<char>(random());
        try {
            const std::string again = bytesOf(decoded<Everything>(bytes));
            ASSERT_EQ(bytesOf(decoded<Everything>(again)), again);
        } catch (const tw::Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

TEST(Fields, ReadAsOneBoundedLine) {
    EXPECT_EQ(tw::AnyMessage::of(Packet{3, tw::SimTime{1500ms}}).view().str(), "{destination: 3, created: 1.5s}");
    EXPECT_EQ(tw::AnyMessage::of(Heir{}).view().str(), "Heir");
    EXPECT_EQ(tw::toText(std::tuple{0.1F, std::optional<int>{}, std::string{"a\n\xff"}}), R"((0.1, none, "a\n\xff"))");
    EXPECT_EQ(tw::toText(std::vector<int>(100'000), 8), "[0, 0, 0...");
    EXPECT_EQ(tw::toText(std::string{"ééé"}, 4), "\"é...");
}

TEST(FieldsAsJson, BytesFillAContainerOfIntegers) {
    EXPECT_THAT(parsed<std::vector<std::uint8_t>>(R"({"hex": "ff00"})"), testing::ElementsAre(255, 0));
    EXPECT_THAT((parseError<std::array<std::uint8_t, 3>>(R"({"hex": "ff00"})")), mentions("a list of 3"));
}

TEST(FieldsAsJson, KeepNumbersTimesAndStringsExact) {
    EXPECT_EQ(tw::toJson(tw::messageFromJson(typeOf<Packet>(), R"({"created": "1.5ms"})").view()),
              R"({"destination":7,"created":"0.0015"})");
    EXPECT_EQ(
        jsonOf(parsed<std::vector<tw::Duration>>(R"([100000.1, 2, "-1e-12", "never", "123456789012.000000000001"])")),
        R"(["100000.1","2","-0.000000000001","Infinity","123456789012.000000000001"])");
    const std::string extremes = R"([-9223372036854775808,18446744073709551615,["NaN","-Infinity"],{"hex":"ff00"}])";
    EXPECT_EQ(jsonOf(parsed<std::tuple<std::int64_t, std::uint64_t, std::vector<double>, std::string>>(extremes)),
              extremes);
    EXPECT_EQ(jsonOf(std::map<std::string, int>{{"\xff", 1}}), R"([[{"hex":"ff"},1]])");
}

TEST(FieldsAsJson, NameTheFieldThatIsWrong) {
    EXPECT_THAT(parseError<Packet>(R"({"destinaton": 1})"), mentions("destinaton", "did you mean 'destination'"));
    EXPECT_THAT(parseError<Packet>(R"({"destination": 3000000000})"), mentions("Packet.destination", "range"));
    EXPECT_THAT(parseError<Packet>(R"({"destination": 1.5})"), mentions("Packet.destination", "integer"));
    EXPECT_THAT(parseError<Packet>(R"({"created": "3kg"})"), mentions("Packet.created", "kg"));
    EXPECT_THAT(parseError<Packet>("{"), mentions("not JSON"));
    EXPECT_THAT(parseError<Everything>(R"({"line": [1, "2"]})"), mentions("Everything.line[1]", "integer"));
    EXPECT_THAT(parseError<Everything>(R"({"named": {"k": true}})"), mentions(R"(.named["k"])"));
    EXPECT_THAT(parseError<Everything>(R"({"large": -1})"), mentions(".large", "range"));
    EXPECT_THAT(parseError<Everything>(R"({"real": 1e100})"), mentions(".real", "range"));
    EXPECT_THAT(parseError<Everything>(R"({"wait": "1us"})"), mentions(".wait", "precision"));
    EXPECT_THAT(parseError<Everything>(R"({"both": [true]})"), mentions(".both", "list of 2"));
    EXPECT_THAT(parseError<Everything>(R"({"keys": [1, 1]})"), mentions(".keys", "twice"));
    EXPECT_THAT(parseError<Everything>(R"({"choice": {"index": 3, "value": 0}})"), mentions(".choice", "0 to 2"));
    std::string deep;
    for (int i = 0; i < 5000; ++i) deep += R"({"children":[)";
    for (int i = 0; i < 5000; ++i) deep += "]}";
    EXPECT_THAT(parseError<Tree>(deep), mentions("nested"));
}

TEST(FieldsAsJson, TellTheShapeOfATypeThatHoldsItself) {
    EXPECT_EQ(
        tw::shapeToJson(tw::shapeOf<Tree>),
        R"({"kind":"record","type":"Tree","fields":{"children":{"kind":"list","of":[{"kind":"record","type":"Tree"}]}}})");
}

/// Its message is complete before the module is.
struct Nesting : tw::Module {
    struct Note {
        int number;
        TICKWORK_FIELDS(number)
    };
    tw::Output<Note> out{this, "out"};
};

TEST(Fields, WorkInAClassInsideAModule) {
    EXPECT_THAT(typeOf<Nesting::Note>().shape->getFieldNames(), testing::ElementsAre("number"));
}

struct Precise {
    long double single;
    std::array<long double, 2> several;
    std::chrono::duration<long double> time;
    TICKWORK_FIELDS(single, several, time)
};

TEST(Fields, ThePaddingOfALongDoubleIsNotEncoded) {
    const auto encodeOver = [](int garbage) {
        Precise value{};
        std::memset(static_cast<void*>(&value), garbage, sizeof value);
        // An assignment leaves the padding alone.
        for (long double* each : {&value.single, &value.several.front(), &value.several.back()}) *each = 1.5L;
        new (&value.time) std::chrono::duration<long double>{1.5L};
        std::string bytes;
        tickwork::encode(bytes, value);
        tickwork::encode(bytes, value.single);
        return bytes;
    };
    const std::string bytes = encodeOver(1);
    EXPECT_EQ(bytes, encodeOver(2));
    std::string_view rest = bytes;
    EXPECT_EQ(tickwork::decode<Precise>(rest).several.back(), 1.5L);
}

}  // namespace
