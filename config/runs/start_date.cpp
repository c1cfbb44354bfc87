// The option `start-date`, and the times of a run as dates.

#include <tickwork/config/config.h>
#include <tickwork/config/dates.h>
#include <tickwork/config/expression.h>

#include "options/option_values.h"
#include "runs/run.h"
#include "values/numbers.h"

namespace tickwork {
namespace {

const Option startDateOption{
    {.name = "start-date",
     .type = OptionType::Custom,
     .doc =
         "The date and time of t = 0, as in 2027-03-01 06:00. With it, times can be written and are shown as dates."}};

/// Lets an expression that belongs to no module hold dates.
class DateContext final : public ExpressionContext {
public:
    explicit DateContext(const Config& config) : config_(config) {}
    const Config& getConfig() override {
        hasReadDate = true;
        return config_;
    }

    bool hasReadDate = false;

private:
    const Config& config_;
};

}  // namespace

std::optional<Picoseconds> ini::readStartDate(const Run& run) {
    if (!run.plan->index.mentions(startDateOption)) return std::nullopt;
    return run.read<Picoseconds>(
        startDateOption, run.find(startDateOption, startDateOption.name()), [](const Entry& entry) {
            const std::string text = readString(entry);
            std::string_view rest = text;
            const std::optional<Picoseconds> date = blame(entry, [&] { return takeDate(rest); });
            if (!date || !rest.empty())
                entry.fail("expected a date as in 2027-03-01 or 2027-03-01 06:00, with no zone");
            return *date;
        });
}

std::optional<Picoseconds> Config::getStartDate() const { return run_ ? run_->startDate : std::nullopt; }

Picoseconds Config::requireStartDate() const {
    if (const std::optional<Picoseconds> date = getStartDate()) return *date;
    ini::fail("dates and rosters need the date of t = 0; set it with a line such as start-date = 2027-03-01 06:00");
}

Picoseconds Config::parseTime(std::string_view text) const {
    DateContext context{*this};
    return Expression::parse(text).evaluate(context).toPicoseconds();
}

std::optional<Picoseconds> Config::getTimeSince(Picoseconds origin, const Option& option) const {
    return run().read<Picoseconds>(option, find(option), [&](const Entry& entry) {
        const Expression& expression = entry.expression();
        return ini::blame(entry, [&] {
            DateContext context{*this};
            const Picoseconds time = expression.evaluate(context).toPicoseconds();
            if (!context.hasReadDate) return time;
            if (time < origin) ini::fail("the date lies before the start, {}", formatDate(requireStartDate() + origin));
            return time - origin;
        });
    });
}

std::string Config::formatTime(Picoseconds time) const {
    std::string text = Value::fromPicoseconds(time).str();
    const std::optional<Picoseconds> start = getStartDate();
    Picoseconds date = 0;
    if (!start || __builtin_add_overflow(*start, time, &date)) return text;
    // The exact time stands beside the date, which can therefore end with the second.
    date -= (date % ini::picosecondsPerSecond + ini::picosecondsPerSecond) % ini::picosecondsPerSecond;
    return fmt::format("{} ({})", text, formatDate(date));
}

}  // namespace tickwork
