// The functions with which an ini file draws from a table.

#include <tickwork/config/ini_function.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/model/table.h>
#include <tickwork/model/weights.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "input_data/arrival_profile.h"

namespace tickwork {
namespace {

Table openTable(const Value& path, ExpressionContext& context) {
    return {context.getInputCache(), resolveInputPath(context.getIniFile(), path.toString())};
}

/// What follows the function's own arguments: nothing, or the number of a random stream.
int streamIn(std::span<const Value> rest) {
    if (rest.size() > 1) throw Error("only a stream's number may follow, as the last argument");
    return rest.empty() ? 0 : narrowInteger<int>(rest.front().toInteger());
}

std::vector<double> readFinite(const Table& table, const std::string& column, Unit unit) {
    std::vector<double> numbers = table.column<double>(column, unit.name());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (!std::isfinite(numbers[i])) table.row(i).fail(column, "the number must be finite");
    }
    return numbers;
}

/// Weights or rates, which `noun` names.
std::vector<double> readAmounts(const Table& table, const std::string& column, Unit unit, std::string_view noun) {
    std::vector<double> amounts = readFinite(table, column, unit);
    for (std::size_t i = 0; i < amounts.size(); ++i) {
        if (amounts[i] < 0) table.row(i).fail(column, fmt::format("a {} cannot be negative", noun));
    }
    if (std::ranges::max(amounts) == 0) table.row(0).fail(column, fmt::format("every {} from here on is zero", noun));
    return amounts;
}

PreparedCall prepareEmpirical(std::span<const Value> arguments, ExpressionContext& context) {
    const bool isWeighted = arguments.size() > 2 && arguments[2].type() == Value::Type::String;
    const int stream = streamIn(arguments.subspan(isWeighted ? 3 : 2));
    const Table table = openTable(arguments[0], context);
    const std::string column = arguments[1].toString();
    const Unit unit = table.getUnit(column);
    if (!unit.isNone() && !unit.isKnown()) {
        table.row(0).fail(column, fmt::format("'{}' after the number is no known unit", unit.name()));
    }
    std::optional<Weights> weights;
    if (isWeighted) weights.emplace(readAmounts(table, arguments[2].toString(), {}, "weight"));

    return [values = readFinite(table, column, unit), unit, weights, stream](ExpressionContext& caller) {
        constexpr std::array<double, 2> unitInterval{0, 1};
        auto index = static_cast<std::size_t>(caller.drawInteger(0, std::ssize(values) - 1, stream));
        if (weights) index = weights->select(index, caller.draw(Distribution::Uniform, unitInterval, stream));
        return Value{values[index], unit};
    };
}

PreparedCall prepareArrivals(std::span<const Value> arguments, ExpressionContext& context) {
    const int stream = streamIn(arguments.subspan(3));
    const Duration step = Duration::fromTicks(arguments[2].toPicoseconds());
    if (step <= Duration{}) throw Error(fmt::format("the step of arrivals() must be above zero, not {}", step));
    const Table table = openTable(arguments[0], context);
    const std::string column = arguments[1].toString();
    const Unit hertz{"Hz"};
    const bool isFrequency = table.getUnit(column).convertsTo(hertz);
    std::vector<double> means = readAmounts(table, column, isFrequency ? hertz : Unit{}, "rate");
    for (double& mean : means) mean *= isFrequency ? step.toSeconds() : 1;

    return [profile = detail::ArrivalProfile{std::move(means), step}, stream](ExpressionContext& caller) {
        constexpr std::array<double, 1> meanOfOne{1};
        const double expected = caller.draw(Distribution::Exponential, meanOfOne, stream);
        const SimTime now = SimTime::fromTicks(caller.getSimTimePicoseconds());
        return Value::fromPicoseconds(profile.timeToExpect(expected, now).ticks());
    };
}

const IniFunction empiricalFunction{{.name = "empirical",
                                     .fewestArguments = 2,
                                     .mostArguments = 4,
                                     .prepare = prepareEmpirical,
                                     .readsFile = true,
                                     .isSharedByRuns = true}};
const IniFunction arrivalsFunction{
    {.name = "arrivals", .fewestArguments = 3, .mostArguments = 4, .prepare = prepareArrivals, .readsFile = true}};

}  // namespace
}  // namespace tickwork
