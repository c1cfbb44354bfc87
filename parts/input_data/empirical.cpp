// The ini function `empirical`, which draws one of a column's numbers.

#include <tickwork/config/ini_function.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/model/table.h>
#include <tickwork/model/weights.h>

#include <array>

#include "input_data/table_calls.h"

namespace tickwork {
namespace {

PreparedCall prepareEmpirical(std::span<const Value> arguments, ExpressionContext& context) {
    const bool isWeighted = arguments.size() > 2 && arguments[2].type() == Value::Type::String;
    const int stream = csv::streamIn(arguments.subspan(isWeighted ? 3 : 2));
    const std::string column = csv::columnIn(arguments[1]);
    const std::string path = resolveInputPath(context.getIniFile(), arguments[0].toString());
    Table table = csv::applySkipping({context.getInputCache(), path, csv::optionsFor(column)}, column);
    std::optional<Weights> weights;
    if (isWeighted) {
        table = csv::applySkipping(table, arguments[2].toString());
        weights.emplace(csv::readAmounts(table, arguments[2].toString(), {}, "weight"));
    }
    const Unit unit = table.getUnit(column);
    if (!unit.isNone() && !unit.isKnown()) {
        table.row(0).fail(column, fmt::format("'{}' after the number is no known unit", unit.name()));
    }

    return [values = csv::readFinite(table, column, unit.name()), unit, weights, stream](ExpressionContext& caller) {
        constexpr std::array<double, 2> unitInterval{0, 1};
        auto index = static_cast<std::size_t>(caller.drawInteger(0, std::ssize(values) - 1, stream));
        if (weights) index = weights->select(index, caller.draw(Distribution::Uniform, unitInterval, stream));
        return Value{values[index], unit};
    };
}

const IniFunction empiricalFunction{{.name = "empirical",
                                     .fewestArguments = 2,
                                     .mostArguments = 4,
                                     .prepare = prepareEmpirical,
                                     .readsFile = true,
                                     .isSharedByRuns = true}};

}  // namespace
}  // namespace tickwork
