// The ini function `arrivals`, which draws the gaps of a Poisson process whose rate a table gives.

#include <tickwork/config/config.h>
#include <tickwork/config/ini_function.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/model/encoding.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "calendar/periods.h"
#include "input_data/arrival_labels.h"
#include "input_data/arrival_profile.h"
#include "input_data/arrival_timestamps.h"
#include "input_data/cell_dates.h"
#include "input_data/cell_numbers.h"
#include "input_data/cell_text.h"
#include "input_data/column_notes.h"
#include "input_data/table_calls.h"

namespace tickwork {
namespace {

const Option arrivalScaleOption{
    {.name = "arrival-scale",
     .type = OptionType::Double,
     .defaultValue = "1",
     .doc = "Multiplies the rates of a parameter that calls arrivals(), as in *.gap.arrival-scale = 1.2.",
     .perObject = true,
     .isAlwaysRead = true}};

double findArrivalScale(ExpressionContext& context) {
    const Config& config = context.getConfig();
    if (!config.isSetAnywhere(arrivalScaleOption)) return 1;
    const std::string path = context.getParameterPath();
    const double scale = *config.getDouble(arrivalScaleOption, path);
    if (scale > 0 && std::isfinite(scale)) return scale;
    config.find(arrivalScaleOption, path)->fail("the scale must be a finite number above zero");
}

/// Throws if the heading of a column of bare numbers suggests that they are anything but counts of arrivals.
void requireCounts(const Table& table, const std::string& column, Duration step) {
    const std::string heading = csv::simplify(table.getHeading(column));
    const std::string_view name = csv::NotedName::parse(column).name;
    const auto refuse = [&](std::string_view otherReading) {
        table.row(0).fail(
            column, fmt::format("the numbers can be arrivals in each step, or {0}; give the column its unit, as in "
                                "\"{1} [per {2} s]\" for arrivals in each step, \"{1} [1/h]\" for a rate, or "
                                "\"{1} [min]\" for mean gaps",
                                otherReading, name, step.toDecimal()));
    };
    bool isInBrackets = false;
    for (std::string_view rest = heading; !rest.empty(); rest.remove_prefix(rest.empty() ? 0 : 1)) {
        const std::string_view word = csv::takeWhile(rest, csv::isLetter);
        const std::optional<csv::ColumnUnit> unit = word.size() > 2 ? csv::findUnit(word) : std::nullopt;
        const bool isUnitOfGaps =
            unit && unit->unit.isTime() && (word.ends_with('s') || word == "min" || word == "sec");
        if (word.ends_with("gap") || word.starts_with("interarr") ||
            csv::isAmong(word, "gaps inter iat between headway") ||
            (isUnitOfGaps && std::ranges::none_of(heading, csv::isDigit))) {
            refuse("the mean gaps between them");
        }
        const bool isOtherUnit =
            isInBrackets && (csv::isDigit(rest.empty() ? ' ' : rest.front()) ||
                             (!word.empty() && !csv::isAmong(word, "n count number mean average avg")));
        if (isOtherUnit || csv::isAmong(word, "per thousands yearly annual monthly"))
            refuse("in the unit that the heading names");
        if (rest.starts_with('[') || (rest.starts_with('(') && !rest.starts_with("(s)"))) isInBrackets = true;
    }
}

/// The mean number of arrivals in each step, from a column of such numbers, of rates or of mean gaps.
std::vector<double> readMeans(const Table& table, const std::string& column, Duration step) {
    const auto firstCell = table.row(0).get<std::string>(column);
    if (csv::WrittenDate::parse(firstCell) && !csv::findMagnitude(firstCell, DecimalMark::Point)) {
        table.row(0).fail(column, "a column of timestamps needs a period after the step, as in 1h, 7d");
    }
    const Unit unit = table.getUnit(column);
    if (unit.isTime()) {
        std::vector<double> means = table.column<double>(column, "s");
        for (std::size_t i = 0; i < means.size(); ++i) {
            if (!(means[i] > 0)) table.row(i).fail(column, "a mean gap must be above zero; inf stands for no arrivals");
            means[i] = step.toSeconds() / means[i];
        }
        if (std::ranges::max(means) == 0) table.row(0).fail(column, "every gap from here on is infinite");
        return means;
    }
    const Unit hertz{"Hz"};
    const bool isFrequency = unit.convertsTo(hertz);
    std::vector<double> means = csv::readAmounts(table, column, isFrequency ? hertz : Unit{}, "rate");
    double factor = step.toSeconds();
    if (!isFrequency) {
        const std::string_view heading = table.getHeading(column);
        const std::optional<csv::ColumnUnit> rate = csv::findRateInHeading(heading);
        const bool isScaled =
            heading.find("00") != std::string_view::npos || heading.find('%') != std::string_view::npos;
        if (!rate || isScaled) requireCounts(table, column, step);
        if (firstCell.ends_with('%') || heading.find('%') != std::string_view::npos) {
            table.row(0).fail(column, "a percentage does not say how many arrive; give counts, rates or mean gaps");
        }
        factor = rate ? step / Duration::fromSeconds(1 / rate->factor) : 1;
    }
    for (double& mean : means) mean *= factor;
    return means;
}

/// All that a profile depends on, besides its file's contents.
struct ProfileSource {
    std::string path;
    std::string column;
    Duration step;
    std::optional<Duration> period;  ///< Only for a column of timestamps.
    std::optional<DateOrder> dateOrder;
    std::optional<Duration> startSince1970;
    TICKWORK_FIELDS(path, column, step, period, dateOrder, startSince1970)
};

struct PlacedProfile {
    ArrivalProfile profile;
    std::optional<CalendarPlace> place;  ///< Nothing for a profile that starts at t = 0.
};

PlacedProfile readProfile(InputCache& cache, const std::string& encodedSource) {
    std::string_view bytes = encodedSource;
    const auto [path, column, step, period, dateOrder, startSince1970] = decode<ProfileSource>(bytes);
    const Table table =
        csv::applySkipping({cache, path, csv::combine(csv::optionsFor(column), {.dateOrder = dateOrder})}, column);
    if (period) return {{foldTimestamps(table, column, step, *period), step}, CalendarPlace{{}, *period}};
    const auto startDate = startSince1970 ? std::optional{DateTime{} + *startSince1970} : std::nullopt;
    return {{readMeans(table, column, step), step}, placeByLabels(table, column, step, startDate)};
}

PreparedCall prepareArrivals(std::span<const Value> arguments, ExpressionContext& context) {
    const bool hasPeriod = arguments.size() > 3 && arguments[3].unit().isTime();
    const int stream = csv::streamIn(arguments.subspan(hasPeriod ? 4 : 3));
    const auto startDate = context.getConfig().getStartDate();
    const ProfileSource source{resolveInputPath(context.getIniFile(), arguments[0].toString()),
                               csv::columnIn(arguments[1]),
                               fromValue<Duration>(arguments[2], {}),
                               hasPeriod ? std::optional{fromValue<Duration>(arguments[3], {})} : std::nullopt,
                               csv::readDateOrder(context.getConfig()),
                               startDate && !hasPeriod ? std::optional{Duration::fromTicks(*startDate)} : std::nullopt};
    if (source.step <= Duration{})
        throw Error(fmt::format("the step of arrivals() must be above zero, not {}", source.step));
    if (!hasPeriod && csv::NotedName::parse(source.column).format.skipsEmpty) {
        throw Error("to skip an empty rate would move all later steps; write 0 in a step without arrivals");
    }
    std::string key;
    encode(key, source);
    const auto placed = context.getInputCache().getShared<PlacedProfile, readProfile>(key);

    const std::optional<CalendarPlace>& place = placed->place;
    const Duration offset =
        place ? calendar::phaseIn(place->cycle, startDateOf(context.getConfig()) - calendar::firstMonday - place->start)
              : Duration{};
    return [placed, offset, stream](ExpressionContext& caller) {
        constexpr std::array<double, 1> meanOfOne{1};
        const double expected = caller.draw(Distribution::Exponential, meanOfOne, stream) / findArrivalScale(caller);
        const Duration now = Duration::fromTicks(caller.getSimTimePicoseconds());
        return Value::fromPicoseconds(placed->profile.timeToExpect(expected, now + offset).ticks());
    };
}

const IniFunction arrivalsFunction{
    {.name = "arrivals",
     .fewestArguments = 3,
     .mostArguments = 5,
     .prepare = prepareArrivals,
     .readsFile = true,
     .whyNoArithmetic = "it gives the time to the next arrival, so changing it would move arrivals into other hours; "
                        "scale the rate with a line such as *.gap.arrival-scale = 1.2"}};

}  // namespace
}  // namespace tickwork
