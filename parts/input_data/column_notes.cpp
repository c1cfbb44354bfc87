#include "input_data/column_notes.h"

#include "input_data/cell_text.h"

namespace tickwork::csv {
namespace {

/// For a simplified word.
std::optional<ColumnUnit> findTimeUnit(std::string_view word) {
    struct Spellings {
        std::string_view unit;
        double factor;
        std::string_view words;
    };
    constexpr Spellings table[] = {
        {"us", 1, "µs μs usec usecs"},
        {"ms", 1, "msec msecs millis"},
        {"s", 1, "s sec secs second seconds sek sekunde sekunden seconde secondes segundo segundos"},
        {"min", 1, "min mins minute minutes minuten minuto minutos minuti"},
        {"h", 1, "h hr hrs hour hours std stunde stunden heure heures hora horas uur"},
        {"d", 1, "d day days tag tage jour jours día días"},
        {"d", 7, "wk wks week weeks woche wochen"}};
    if (word.ends_with('.')) word.remove_suffix(1);
    for (const Spellings& each : table) {
        if (isAmong(word, each.words)) return ColumnUnit{Unit{each.unit}, each.factor};
    }
    return isAmong(word, "ms us ns") ? std::optional{ColumnUnit{Unit{word}}} : std::nullopt;
}

/// Takes the time that a rate is per, such as "hour" or "15 min".
std::optional<ColumnUnit> takeRate(std::string_view& text) {
    skipAny(text, " _");
    const std::string_view count = takeWhile(text, isDigit);
    skipAny(text, " _-");
    const std::optional<ColumnUnit> time = findTimeUnit(takeWhile(text, isLetter));
    if (!time || count.size() > 9 || count.starts_with('0')) return std::nullopt;
    const double seconds = time->unit.convert(time->factor, Unit::seconds());
    return ColumnUnit{Unit{"Hz"}, 1 / (seconds * (count.empty() ? 1 : valueOfDigits(count)))};
}

/// False if the text is no note.
bool applyNote(std::string_view text, NotedName& noted) {
    ColumnFormat& format = noted.format;
    const std::string note = simplify(text);
    if (note == "skip empty") {
        format.skipsEmpty = true;
    } else if (note == "keep gaps" || note == "skip gaps") {
        noted.gaps = note == "keep gaps" ? Gaps::Keep : Gaps::Skip;
    } else if (note == "no header") {
        format.options.hasHeader = false;
    } else if (note == "decimal point" || note == "decimal comma") {
        format.options.decimalMark = note == "decimal point" ? DecimalMark::Point : DecimalMark::Comma;
    } else if (note == "last row is data" || note == "last row is total") {
        format.options.lastRow = note == "last row is data" ? LastRow::Data : LastRow::Total;
    } else if (isAmong(note, "m:ss mm:ss min:sec min:s")) {
        format.isMinutesAndSeconds = true;
    } else if (const std::optional<DateOrder> order = findDateOrder(note)) {
        format.options.dateOrder = order;
    } else if (const std::optional<ColumnUnit> unit = findUnit(text)) {
        format.unit = *unit;
    } else {
        return isAmong(note, "h:mm hh:mm h:mm:ss hh:mm:ss h:min");
    }
    return true;
}

}  // namespace

NotedName NotedName::parse(std::string_view text) {
    if (!text.ends_with(']') && !text.ends_with(')')) return {text};
    const std::size_t open = text.rfind(text.ends_with(']') ? '[' : '(');
    if (open == std::string_view::npos || open == 0) return {text};
    std::string_view notes = text.substr(open + 1, text.size() - open - 2);
    NotedName noted{text.substr(0, open)};
    if (noted.name.ends_with("\u00A0")) noted.name.remove_suffix(2);
    noted.name = trimSpaces(noted.name);
    // Otherwise `patient(s)` would be a time.
    if (text.ends_with(')') && noted.name.size() == open && notes.size() == 1 && notes != "%" && notes != "h") {
        return {text};
    }
    do {
        if (!applyNote(trimSpaces(takeWhile(notes, [](char c) { return c != ','; })), noted)) return {text};
    } while (take(notes, ","));
    return noted;
}

std::optional<ColumnUnit> findUnit(std::string_view text) {
    if (const Unit unit{text}; unit.isKnown()) return ColumnUnit{unit};
    const std::string simple = simplify(text);
    std::string_view rest = simple;
    take(rest, "in ");
    if (rest == "%" || rest == "percent") return ColumnUnit{{}, 0.01};
    // A single capital, as in "Ward (D)", is no time. Nor is "US".
    const bool mayBeTime = rest == text || simple.size() > 2 || rest == "hr";
    if (const auto time = findTimeUnit(rest)) return mayBeTime ? time : std::nullopt;
    if (take(rest, "1/") || take(rest, "/") || take(rest, "per ")) {
        const std::optional<ColumnUnit> rate = takeRate(rest);
        return rest.empty() ? rate : std::nullopt;
    }
    const std::optional<ColumnUnit> rate = takeRate(rest);
    return rest == "^-1" || rest == "-1" ? rate : std::nullopt;
}

std::optional<ColumnUnit> findRateInHeading(std::string_view heading) {
    // A capital starts a word, as in `callsPerHour`.
    std::string spaced;
    for (const char c : heading) {
        if (c >= 'A' && c <= 'Z' && !spaced.empty() && isLetter(spaced.back())) spaced += ' ';
        spaced += c;
    }
    const std::string simple = simplify(spaced);
    for (std::string_view rest = simple; !rest.empty();) {
        const std::string_view word = isLetter(rest.front()) ? takeWhile(rest, isLetter) : rest.substr(0, 1);
        if (!isLetter(word.front())) rest.remove_prefix(1);
        std::string_view time = word == "hourly" ? "h" : word == "daily" ? "d" : word == "weekly" ? "week" : rest;
        if (time == rest && !isAmong(word, "/ per pro par por je")) continue;
        if (const std::optional<ColumnUnit> rate = takeRate(time)) return rate;
    }
    return std::nullopt;
}

std::optional<DateOrder> findDateOrder(std::string_view text) {
    std::string letters;
    for (const char c : simplify(text.substr(0, text.find(' ')))) {
        if (c != '/' && c != '.' && c != '-' && !letters.ends_with(c)) letters += c;
    }
    if (isAmong(letters, "dmy tmj jma dma")) return DateOrder::DayFirst;
    if (letters == "mdy") return DateOrder::MonthFirst;
    return letters == "ymd" ? std::optional{DateOrder::YearFirst} : std::nullopt;
}

TableOptions combine(const TableOptions& first, const TableOptions& second) {
    return {.hasHeader = first.hasHeader && second.hasHeader,
            .dateOrder = first.dateOrder ? first.dateOrder : second.dateOrder,
            .decimalMark = first.decimalMark ? first.decimalMark : second.decimalMark,
            .lastRow = first.lastRow ? first.lastRow : second.lastRow};
}

}  // namespace tickwork::csv
