#include <tickwork/config/config.h>

#include "options/keys.h"
#include "options/option_values.h"
#include "reader/reader.h"
#include "runs/run.h"

#include <tickwork/config/study.h>

#include <algorithm>
#include <cmath>

namespace tickwork {
namespace {

Config checkedRun(const IniDocument& document, std::string_view section, std::size_t runNumber) {
    document.checkOptions();
    return Study{document, section}.run(runNumber);
}

Unit unitOf(const Option& option) {
    return option.spec().type == OptionType::Time && option.spec().unit.empty() ? Unit::seconds()
                                                                                : Unit{option.spec().unit};
}

std::optional<std::int64_t> readIntegerOption(const ini::Run& run, const Option& option, const Entry* winner) {
    return run.read<std::int64_t>(option, winner, [&](const Entry& entry) {
        return ini::readValue(entry, [&](const Value& value) { return value.toInteger(unitOf(option)); });
    });
}

/// Takes "ns", "100ms" or "-9", and gives the power of ten.
double exponentOfResolution(const Entry& entry) {
    const std::string text = ini::readString(entry);
    return ini::blame(entry, [&] {
        const bool isUnit = !text.empty() && ini::isLetter(text.front());
        const Value value = isUnit ? Value{1, text} : Expression::parse(text).evaluate();
        return value.unit().isNone() ? value.toDouble() : std::log10(value.toDouble(Unit::seconds()));
    });
}

void checkResolution(const Entry* entry) {
    if (entry == nullptr || entry->value.empty()) return;
    const double exponent = exponentOfResolution(*entry);
    if (!(std::abs(exponent - std::round(exponent)) < 1e-9 && exponent < 0.5)) {
        entry->fail("expected a unit such as ns, a power of ten such as 100ms, or an exponent from -12 to 0");
    }
    if (std::round(exponent) < -12) entry->fail("time is counted in picoseconds, and no finer resolution is available");
}

std::string_view withoutDecoration(std::string_view value) {
    if (value.size() >= 2 && value.starts_with('"') && value.ends_with('"')) value = value.substr(1, value.size() - 2);
    ini::takePrefix(value, "omnetpp::");
    return value;
}

}  // namespace

Config Config::fromFile(const std::string& path, std::string_view section, std::size_t runNumber) {
    return checkedRun(IniDocument::fromFiles({path}), section, runNumber);
}

Config Config::fromString(std::string_view text, std::string_view section, std::size_t runNumber) {
    return checkedRun(IniDocument::fromString(text), section, runNumber);
}

const ini::Run& Config::run() const {
    if (run_) return *run_;
    static const ini::Run empty{
        std::make_shared<const ini::Plan>(std::make_shared<const ini::Document>(), ini::generalSection), 0};
    return empty;
}

std::optional<bool> Config::getBool(const Option& option, std::string_view object) const {
    return run().read<bool>(option, find(option, object), ini::readBool);
}

std::optional<std::int64_t> Config::getInteger(const Option& option, std::string_view object) const {
    return readIntegerOption(run(), option, find(option, object));
}

std::optional<std::int64_t> Config::getNumberedInteger(const Option& option, int number,
                                                       std::string_view object) const {
    return readIntegerOption(run(), option, findNumbered(option, number, object));
}

std::optional<double> Config::getDouble(const Option& option, std::string_view object) const {
    return run().read<double>(option, find(option, object), [&](const Entry& entry) {
        return ini::readValue(entry, [&](const Value& value) { return value.toDouble(unitOf(option)); });
    });
}

std::optional<Picoseconds> Config::getPicoseconds(const Option& option, std::string_view object) const {
    return run().read<Picoseconds>(option, find(option, object), [](const Entry& entry) {
        return ini::readValue(entry, [](const Value& value) { return value.toPicoseconds(); });
    });
}

std::optional<std::string> Config::getString(const Option& option, std::string_view object) const {
    return run().read<std::string>(option, find(option, object), [&](const Entry& entry) {
        if (option.spec().type == OptionType::Custom) return entry.value;
        std::string text = ini::readString(entry);
        if (option.spec().type != OptionType::Filename || text.empty() || entry.location.isCommandLine()) return text;
        return ini::resolveBeside(entry.location.file ? *entry.location.file : run().plan->document->firstFile, text);
    });
}

const Entry* Config::find(const Option& option, std::string_view object) const {
    return run_ ? run_->find(option, option.name(), object) : nullptr;
}

const Entry* Config::findNumbered(const Option& option, int number, std::string_view object) const {
    return run_ ? run_->find(option, ini::withNumber(option.name(), number), object) : nullptr;
}

bool Config::isSetAnywhere(const Option& option) const { return run_ && run_->plan->index.mentions(option); }

std::string Config::getOptionText(std::string_view name) const {
    if (const auto position = run().plan->index.findOption(name)) return entries()[*position].value;
    if (const Option* declared = Option::find(name)) return run().expand(declared->spec().defaultValue);
    if (const ini::OmnetppOption* known = ini::findOmnetppOption(name)) return run().expand(known->defaultValue);
    ini::throwUnknownOption(name);
}

std::span<const Entry> Config::entries() const { return run().entries(); }

Config Config::withEntries(std::vector<Entry> entries) const {
    auto changed =
        std::make_shared<ini::Run>(std::make_shared<const ini::Plan>(*run().plan, std::move(entries)), runNumber());
    changed->variables = run().variables;
    changed->startTime = run().startTime;
    return Config{std::move(changed)};
}

std::string_view Config::sectionName() const { return run().plan->sectionName; }

std::size_t Config::runNumber() const { return run().number; }

std::string Config::variable(std::string_view name) const { return run().variable(name); }

std::span<const Variable> Config::iterationVariables() const { return run().variables; }

std::string Config::describeIteration() const { return ini::describeVariables(iterationVariables()); }

std::string_view Config::getCommonValue(const Entry& entry) const {
    const auto position = static_cast<std::size_t>(&entry - entries().data());
    const auto& templates = run().plan->templates;
    const auto form = std::partition_point(templates.begin(), templates.end(),
                                           [&](const auto& each) { return each.position < position; });
    return form != templates.end() && form->position == position ? form->text : entry.value;
}

void Config::checkImplemented() const {
    if (!run_) return;
    checkResolution(find(options::simTimeResolution));
    checkResolution(find(options::simTimeScale));
    const ini::EntryIndex& index = run_->plan->index;
    for (const Entry& entry : entries()) {
        const ini::Key key{entry.key};
        if (key.kind != ini::Key::Kind::Option && key.kind != ini::Key::Kind::PerObjectOption) continue;
        if (entry.value.empty() || Option::find(key.name) != nullptr) continue;
        const ini::OmnetppOption* known = ini::findOmnetppOption(key.name);
        if (known == nullptr || known->effect == ini::OmnetppOption::Effect::Ignored) continue;

        const auto winner = key.kind == ini::Key::Kind::Option ? index.findOption(key.name) : std::nullopt;
        if (winner && &entries()[*winner] != &entry) continue;
        if (withoutDecoration(entry.value) == withoutDecoration(run_->expand(known->defaultValue))) continue;
        const std::string_view remedy =
            key.name == "record-eventlog"       ? "for a log of events, set record-trace = true in its place"
            : key.name == "parallel-simulation" ? "set scheduler-class = ParallelScheduler in its place"
                                                : "remove the line";
        entry.fail(fmt::format("OMNeT++'s option '{}' is not implemented, so the run would not do what it asks; {}",
                               key.name, remedy));
    }
}

}  // namespace tickwork
