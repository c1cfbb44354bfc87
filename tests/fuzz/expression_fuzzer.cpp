// The input is an expression. It may give a value or an Error, and the text of a string or time must parse back.

#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>

#include <cstdlib>

namespace tw = tickwork;

namespace {

class FuzzContext : public tw::ExpressionContext {
    tw::Value readParameter(std::span<const std::string> path) override {
        if (path.back() == "t") return tw::Value::fromPicoseconds(1'500);
        if (path.back() == "s") return tw::Value{"a b"};
        return path.back() == "b" ? tw::Value{true} : tw::Value{3};
    }
    std::int64_t getIndex(int ancestor) override { return ancestor; }
    std::string getFullPath() override { return "Net.host[1]"; }
    double draw(tw::Distribution /*distribution*/, std::span<const double> arguments, int /*generator*/) override {
        return arguments.back();
    }
    std::int64_t drawInteger(std::int64_t low, std::int64_t high, int /*generator*/) override {
        if (low > high) std::abort();
        return high;
    }
};

bool succeeds(const auto& action) {
    try {
        action();
        return true;
    } catch (const tw::Error&) {
        return false;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {  // NOLINT(readability-identifier-naming)
    FuzzContext context;
    tw::Value value;
    if (!succeeds([&] { value = tw::Expression::parse({data, size}).evaluate(context); })) return 0;

    const std::string text = value.str();
    if (value.type() == tw::Value::Type::String &&
        tw::Expression::parse(text).evaluate().toString() != value.toString()) {
        std::abort();
    }
    for (const char* unit : {"", "s", "ps", "B", "mW", "dBm"}) {
        if (!value.isNumber() || !value.unit().convertsTo(tw::Unit{unit})) continue;
        succeeds([&] { value.toInteger(tw::Unit{unit}); });
        succeeds([&] { value.toDouble(tw::Unit{unit}); });
    }
    tw::Picoseconds time = 0;
    if (value.unit().isTime() && succeeds([&] { time = value.toPicoseconds(); })) {
        if (tw::Expression::parse(tw::Value::fromPicoseconds(time).str()).evaluate().toPicoseconds() != time)
            std::abort();
    }
    return 0;
}
