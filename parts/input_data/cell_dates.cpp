#include "input_data/cell_dates.h"

#include <tickwork/config/error.h>

#include <span>

#include "input_data/cell_text.h"

namespace tickwork::csv {
namespace {

// In English, German, French, Spanish, Italian, Dutch and Portuguese.
constexpr std::string_view monthNames[] = {"january januar jänner janvier enero gennaio januari janeiro",
                                           "february februar février febrero febbraio februari fevereiro",
                                           "march märz mrz mars marzo maart mrt março",
                                           "april avril abril aprile",
                                           "may mai mayo maggio mei maio",
                                           "june juni juin junio giugno junho",
                                           "july juli juillet julio luglio julho",
                                           "august août agosto augustus",
                                           "september septembre septiembre settembre setembro",
                                           "october oktober octobre octubre ottobre outubro",
                                           "november novembre noviembre novembro",
                                           "december dezember décembre diciembre dicembre dezembro"};
constexpr std::string_view weekdayNames[] = {"mondays montag lundi lunes lunedì maandag segunda",
                                             "tuesdays dienstag mardi martes martedì dinsdag terça",
                                             "wednesdays weds mittwoch mercredi miércoles mercoledì woensdag quarta",
                                             "thursdays donnerstag jeudi jueves giovedì donderdag quinta",
                                             "fridays freitag vendredi viernes venerdì vrijdag sexta",
                                             "saturdays samstag sonnabend samedi sábado sabato zaterdag",
                                             "sundays sonntag dimanche domingo domenica zondag"};
constexpr std::string_view twoLetterWeekdays[] = {"mo", "tu di", "we mi", "th do", "fr", "sa", "su so"};

/// The number, from 1, of the one line that has a name which starts with these three or more letters.
std::optional<unsigned> findAbbreviated(std::string_view word, std::span<const std::string_view> lines) {
    std::optional<unsigned> found;
    for (unsigned line = 0; line < lines.size() && word.size() >= 3; ++line) {
        for (std::string_view names = lines[line]; !names.empty(); skipAny(names, " ")) {
            if (!takeWhile(names, isLetter).starts_with(word)) continue;
            if (found && found != line + 1) return std::nullopt;
            found = line + 1;
        }
    }
    return found;
}

/// The decimals of a second, after their mark.
Duration takeFraction(std::string_view& text) {
    if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !isDigit(text[1])) return {};
    text.remove_prefix(1);
    Ticks ticks = 0;
    std::int64_t weight = ticksPerSecond;
    for (const char digit : takeWhile(text, isDigit)) ticks += (digit - '0') * (weight /= 10);
    return Duration::fromTicks(ticks);
}

/// Minutes or seconds: the separator, and two digits below 60.
std::optional<int> takeSixtieths(std::string_view& text, char separator) {
    if (text.size() < 3 || text[0] != separator || text[1] < '0' || text[1] > '5' || !isDigit(text[2])) return {};
    const int count = valueOfDigits(text.substr(1, 2));
    text.remove_prefix(3);
    return count;
}

/// Takes what may follow a time of day, and gives the hour on a clock of 24 hours.
std::optional<int> takeHalfOfDay(std::string_view& text, int hour) {
    skipAny(text, " ");
    for (const std::string_view mark : {"am", "a.m.", "a. m.", "pm", "p.m.", "p. m."}) {
        if (!take(text, mark)) continue;
        return hour <= 12 ? std::optional{hour % 12 + (mark.front() == 'p' ? 12 : 0)} : std::nullopt;
    }
    static_cast<void>(take(text, "uhr") || take(text, "hrs") || take(text, "h"));
    return hour;
}

std::optional<Duration> takeTimeOfDay(std::string_view& text) {
    using namespace std::chrono;
    const std::string_view digits = takeWhile(text, isDigit);
    if (digits.empty() || digits.size() == 5 || digits.size() > 6) return std::nullopt;
    int hour = valueOfDigits(digits);
    Duration rest;
    if (digits.size() > 2) {
        const int packed = digits.size() == 6 ? hour : hour * 100;
        if (packed / 100 % 100 > 59 || packed % 100 > 59) return std::nullopt;
        hour = packed / 10'000;
        rest = minutes{packed / 100 % 100} + seconds{packed % 100};
    } else if (const char separator = text.empty() ? ':' : text.front(); isAmong({&separator, 1}, ": . h")) {
        rest = minutes{takeSixtieths(text, separator).value_or(0)};
        if (const auto second = takeSixtieths(text, separator)) rest += seconds{*second} + takeFraction(text);
    }
    const std::optional<int> ofDay = takeHalfOfDay(text, hour);
    if (!ofDay || hours{*ofDay} + rest > days{1}) return std::nullopt;
    return hours{*ofDay} + rest;
}

/// The text after the time of day, in one spelling for each offset. Nothing if it is no zone.
std::optional<std::string> parseZone(std::string_view text) {
    skipAny(text, " ");
    if (text.empty()) return "";
    if (isAmong(text, "z utc gmt")) return "+00:00";
    static_cast<void>(take(text, "utc") || take(text, "gmt"));
    if (const char sign = text.front(); take(text, "+") || take(text, "-")) {
        const std::optional<Duration> offset = takeTimeOfDay(text);
        if (!offset || !text.empty() || *offset > std::chrono::hours{14}) return std::nullopt;
        const auto minutes = offset->to<std::chrono::minutes>().count();
        return fmt::format("{}{:02}:{:02}", minutes == 0 ? '+' : sign, minutes / 60, minutes % 60);
    }
    // Such as CET. A word that ends otherwise may tell the half of the day.
    const bool isName = text.size() >= 3 && text.size() <= 5 && std::ranges::all_of(text, isLetter);
    return isName && (text.ends_with('t') || text.ends_with('z')) ? std::optional{std::string{text}} : std::nullopt;
}

constexpr std::string_view wordsBetweenParts = "st nd rd th er of de 年 月 日 년 월 일 г";

/// Takes the three parts of the date, and a weekday before them.
bool takeParts(std::string_view& text, WrittenDate& date) {
    for (std::size_t count = 0; count < 3;) {
        date.hasDots = date.hasDots || (count == 1 && text.starts_with('.'));
        skipAny(text, count == 0 && !date.weekday ? "" : " ,./-");
        const std::string_view digits = takeWhile(text, isDigit);
        if (count == 0 && digits.size() == 8) {
            date.parts = {valueOfDigits(digits.substr(0, 4)), valueOfDigits(digits.substr(4, 2)),
                          valueOfDigits(digits.substr(6))};
            date.digits = {4, 2, 2};
            return true;
        }
        const std::string_view word = digits.empty() ? takeWhile(text, isLetter) : "";
        if (digits.empty() && word.empty()) return false;
        if (!digits.empty()) {
            if (digits.size() == 3 || digits.size() > 4) return false;
            date.digits.at(count) = digits.size();
            date.parts.at(count++) = valueOfDigits(digits);
        } else if (const auto month = findAbbreviated(word, monthNames)) {
            date.parts.at(count++) = static_cast<int>(*month);
        } else if (count == 0 && !date.weekday && findWeekday(word)) {
            date.weekday = findWeekday(word);
        } else if (count == 0 || !isAmong(word, wordsBetweenParts)) {
            return false;
        }
    }
    return true;
}

constexpr std::array dateOrders{DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst};
constexpr std::array<std::string_view, 3> namesOfOrders{"dmy", "mdy", "ymd"};

std::optional<Duration> parseIsoDuration(std::string_view text) {
    using namespace std::chrono;
    Duration total;
    const auto takeAmount = [&](std::string_view letter, Duration unit) {
        std::string_view rest = text;
        const std::string_view digits = takeWhile(rest, isDigit);
        const Duration fraction = letter == "s" ? takeFraction(rest) : Duration{};
        if (digits.empty() || digits.size() > 9 || !take(rest, letter)) return false;
        total += unit * valueOfDigits(digits) + fraction;
        text = rest;
        return true;
    };
    bool hasAmount = takeAmount("d", days{1});
    if (take(text, "t")) {
        hasAmount |= takeAmount("h", hours{1});
        hasAmount |= takeAmount("m", minutes{1});
        hasAmount |= takeAmount("s", seconds{1});
    }
    return hasAmount && text.empty() ? std::optional{total} : std::nullopt;
}

}  // namespace

std::optional<WrittenDate> WrittenDate::parse(std::string_view cell) {
    const std::string simple = simplify(cell);
    std::string_view text = simple;
    WrittenDate date;
    if (!takeParts(text, date)) return std::nullopt;
    for (std::string_view rest = text;; text = rest) {
        skipAny(rest, " ,._-");
        const std::string_view word = takeWhile(rest, isLetter);
        if (word.empty()) text = rest;
        if (!isAmong(word, "t at um à klo kl") && !isAmong(word, wordsBetweenParts)) break;
    }
    if (!text.empty()) {
        const std::optional<Duration> time = takeTimeOfDay(text);
        std::optional<std::string> zone = time ? parseZone(text) : std::nullopt;
        if (!zone) return std::nullopt;
        date.timeOfDay = *time;
        date.zone = std::move(*zone);
    }
    date.text = cell;
    return date;
}

std::optional<DateTime> WrittenDate::readAs(DateOrder order) const {
    if (digits[0] == 4) {
        order = DateOrder::YearFirst;
    } else if (digits[0] == 0) {
        order = DateOrder::MonthFirst;
    } else if (digits[1] == 0) {
        order = DateOrder::DayFirst;
    }
    const std::size_t year = order == DateOrder::YearFirst ? 0 : 2;
    const std::size_t month = order == DateOrder::MonthFirst ? 0 : 1;
    const std::size_t day = 3 - year - month;
    if (digits[year] < 2 || digits[month] > 2 || digits[day] == 0 || digits[day] > 2) return std::nullopt;
    // As in POSIX, the years of two digits run from 1969 to 2068.
    const int century = digits[year] == 4 ? 0 : parts[year] < 69 ? 2000 : 1900;
    const std::chrono::year_month_day date = std::chrono::year{century + parts[year]} / parts[month] / parts[day];
    if (!date.ok() || (weekday && *weekday != std::chrono::weekday{date})) return std::nullopt;
    return DateTime{date, timeOfDay};
}

void DateEvidence::add(const WrittenDate& date) {
    if (!first_) first_ = date;
    if (!inOtherZone_ && date.zone != first_->zone) inOtherZone_ = date;
    std::array<std::optional<DateTime>, 3> readings;
    for (std::size_t i = 0; i < 3; ++i) readings[i] = isPossible_[i] ? date.readAs(dateOrders[i]) : std::nullopt;
    // A date that fits none of the remaining orders is refused when it is read.
    if (!readings[0] && !readings[1] && !readings[2]) return;
    for (std::size_t i = 0; i < 3; ++i) {
        isPossible_[i] = readings[i].has_value();
        if (examples_[i] || readings[(i + 1) % 3] == readings[(i + 2) % 3]) continue;
        examples_[i] = date;
    }
    allHaveDots_ = allHaveDots_ && (date.hasDots || (readings[0] == readings[1] && readings[1] == readings[2]));
}

DateOrder DateEvidence::findOrder() const {
    // Wherever dates are written with dots and end in the year, they start with the day.
    if (allHaveDots_ && isPossible_[0]) return DateOrder::DayFirst;
    for (const auto& [one, other] : {std::pair{0U, 1U}, {0U, 2U}, {1U, 2U}}) {
        const std::optional<WrittenDate>& example = examples_[3 - one - other];
        if (!isPossible_[one] || !isPossible_[other] || !example) continue;
        throw Error(fmt::format(
            "'{0}' can be {1} or {2}, and no date of the column settles that; set date-order = {3} for the first "
            "reading or {4} for the second, or add [{3}] or [{4}] to the column's name",
            example->text, *example->readAs(dateOrders[one]), *example->readAs(dateOrders[other]), namesOfOrders[one],
            namesOfOrders[other]));
    }
    return dateOrders.at(std::ranges::find(isPossible_, true) - isPossible_.begin());
}

DateTime DateEvidence::read(const WrittenDate& date, std::optional<DateOrder> stated) const {
    if (inOtherZone_) {
        throw Error(
            fmt::format("the column mixes offsets, as in '{}' and '{}'; times are taken as written, so export "
                        "them all with one offset, or as local times without any",
                        first_->text, inOtherZone_->text));
    }
    const DateOrder order = stated ? *stated : findOrder();
    if (const std::optional<DateTime> time = date.readAs(order)) return *time;
    const bool fitsAnother =
        std::ranges::any_of(dateOrders, [&](DateOrder each) { return date.readAs(each).has_value(); });
    if (!fitsAnother) {
        throw Error(fmt::format("the calendar has no '{}'{}", date.text, date.weekday ? " on that weekday" : ""));
    }
    throw Error(fmt::format("'{}' is no date in the order {}, which {}", date.text,
                            namesOfOrders.at(static_cast<std::size_t>(order)),
                            stated ? "was stated" : "the column's other dates have"));
}

std::optional<std::chrono::weekday> findWeekday(std::string_view word) {
    for (unsigned day = 0; day < 7; ++day) {
        if (isAmong(word, twoLetterWeekdays[day])) return std::chrono::weekday{day + 1};
    }
    const std::optional<unsigned> day = findAbbreviated(word, weekdayNames);
    return day ? std::optional{std::chrono::weekday{*day}} : std::nullopt;
}

std::optional<Duration> parseTimeOfDay(std::string_view cell) {
    const std::string simple = simplify(cell);
    std::string_view text = simple;
    if (text == "noon") return std::chrono::hours{12};
    if (text == "midnight") return Duration{};
    if (text.size() <= 5 && text.find('.') != std::string_view::npos && isDigit(text.back()) &&
        isAmong(text.substr(text.find('.') + 1), "17 25 33 50")) {
        return std::nullopt;
    }
    // Spreadsheets and databases export a bare time of day on the first day of their calendar, and 24:00 on the next.
    for (const std::string_view day : {"1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01"}) {
        if (take(text, day)) skipAny(text, " t");
    }
    const std::optional<Duration> time = takeTimeOfDay(text);
    return text.empty() || text == ".0" ? time : std::nullopt;
}

std::optional<Duration> parseClockDuration(std::string_view cell, Duration firstUnit) {
    using namespace std::chrono;
    const std::string simple = simplify(cell);
    std::string_view text = simple;
    if (take(text, "p")) return parseIsoDuration(text);
    const int sign = take(text, "-") ? -1 : 1;
    std::string_view digits = takeWhile(text, isDigit);
    Duration total;
    if (take(text, " days") || take(text, " day")) {
        if (digits.empty() || digits.size() > 9 || sign < 0) return std::nullopt;
        total = days{valueOfDigits(digits)};
        skipAny(text, ", ");
        digits = takeWhile(text, isDigit);
    }
    const std::optional<int> second = takeSixtieths(text, ':');
    if (digits.empty() || digits.size() > 9 || !second) return std::nullopt;
    if (const std::optional<int> third = takeSixtieths(text, ':')) {
        total += hours{valueOfDigits(digits)} + minutes{*second} + seconds{*third} + takeFraction(text);
    } else {
        total += firstUnit * valueOfDigits(digits) + firstUnit / 60 * *second;
        if (firstUnit == minutes{1}) total += takeFraction(text);
    }
    return text.empty() ? std::optional{total * sign} : std::nullopt;
}

std::optional<Duration> parseDurationInParts(std::string_view cell) {
    using namespace std::chrono_literals;
    const std::string simple = simplify(cell);
    std::string_view text = simple;
    const int sign = take(text, "-") ? -1 : 1;
    Duration total;
    Duration previous = Duration::never();
    int parts = 0;
    for (; !text.empty(); skipAny(text, " "), ++parts) {
        const std::string_view digits = takeWhile(text, isDigit);
        skipAny(text, " ");
        const std::string_view word = takeWhile(text, isLetter);
        const bool isBareMinutes = word.empty() && previous == 1h && digits.size() == 2 && digits < "60";
        Duration unit = Duration::never();
        if (isAmong(word, "d day days")) unit = 24h;
        if (isAmong(word, "h hr hrs hour hours")) unit = 1h;
        if (isAmong(word, "m min mins minute minutes") || isBareMinutes) unit = 1min;
        if (isAmong(word, "s sec secs second seconds")) unit = 1s;
        if (digits.empty() || digits.size() > 9 || unit >= previous) return std::nullopt;
        total += unit * valueOfDigits(digits);
        previous = unit;
    }
    return parts > 1 ? std::optional{total * sign} : std::nullopt;
}

}  // namespace tickwork::csv
