// A link's parameters: their rules, and what a change of them does.
#include <tickwork/config/error.h>
#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/link.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tickwork {
namespace {

/// A bit then takes 11 days, and its picoseconds still fit a BitClock.
constexpr double lowestDatarate = 1e-6;

[[noreturn]] void refuseLinkSetting(const Parameter& parameter, std::string_view rule) {
    const std::string source = parameter.getSource();
    throw Error(fmt::format("{} is {}, from {}; {}", parameter.getFullPath(), parameter.str(),
                            source == "parent" ? "its Channel" : source, rule));
}

std::string describeDatarate(double datarate) {
    constexpr std::array prefixes{"", "k", "M", "G", "T"};
    std::size_t prefix = 0;
    for (; datarate >= 1000 && prefix + 1 < prefixes.size(); ++prefix) datarate /= 1000;
    return fmt::format("{:.12g}{}bps", datarate, prefixes[prefix]);
}

}  // namespace

AssignList links::listAssignments(const Channel& channel) {
    std::vector<Assign> assignments;
    const auto assign = [&](std::string_view name, const auto& setting) {
        if (setting) assignments.emplace_back(name, *setting).isDefault = channel.areDefaults;
    };
    assign("datarate", channel.datarate);
    assign("delay", channel.delay);
    assign("queue", channel.queue);
    assign("ber", channel.ber);
    assign("per", channel.per);
    assign("deliversFirstBit", channel.deliversFirstBit);
    return {assignments};
}

std::string Link::findBrokenRule(std::string_view name, double value) const {
    if (name == "datarate") {
        if (!(value > 0)) return "a data rate must be above zero";
        if (value < lowestDatarate) return "the lowest data rate is 1e-6bps";
    } else if (name == "queue") {
        if (!(value >= 0 && value == std::floor(value)))
            return "a queue holds a whole number of messages, from 0, or inf";
    } else if (!(value >= 0 && value <= 1)) {
        return "a probability is from 0 to 1";
    }
    const bool needsLength = name == "datarate" ? value != unlimited : name == "ber" && value != 0;
    if (!needsLength || measure_ != nullptr) return {};
    return fmt::format("that needs a length, so give {} a member `std::int64_t bitLength() const`",
                       getSource()->getMessageType().getName());
}

void Link::takeSettings() {
    for (const Param<double>* setting : {&datarate_, &queue_, &ber_, &per_}) {
        const std::string rule = findBrokenRule(setting->getName(), (*setting)());
        if (!rule.empty()) refuseLinkSetting(*setting, rule);
    }
    clock_.setDatarate(datarate_());
    longestQueue_ = static_cast<std::int64_t>(std::min(queue_(), 0x1p62));
    hasErrors_ = ber_() > 0 || per_() > 0;
}

Duration Link::prepare() {
    takeSettings();
    if (latency_() < Duration{}) refuseLinkSetting(latency_, "a delay cannot be negative");
    isSetUp_ = up_();
    isFirstBitMode_ = deliversFirstBit_();
    hasPlannedRates_ = datarate_.hasPlannedChanges();
    return latency_();
}

void Link::checkParameterChange(std::string_view name, const Value& value) const {
    if (name == "delay" && value.toPicoseconds() < 0) throw Error("a delay cannot be negative");
    if (name == "deliversFirstBit" && value.toBool() != deliversFirstBit_())
        throw Error("it stays as the link was made");
    if (name == "delay" || name == "up" || name == "deliversFirstBit") return;
    const std::string rule = findBrokenRule(name, value.toDouble(Unit{name == "datarate" ? datarate_.getUnit() : ""}));
    if (!rule.empty()) throw Error(rule);
}

void Link::parameterChanged(std::string_view name) {
    if (name == "up") return setUp(up_());
    if (name == "datarate") announceChange(CarrierChange::Setting);
    if (name == "delay") {
        announceChange();
        setDelay(latency_());
    }
    takeSettings();
    if (name == "datarate" || name == "delay") rescheduleBacklog(name == "datarate");
}

double Link::getDatarate() const {
    if (hasPlannedRates_) requireOwnPartition(*this, "read the changing data rate of");
    return datarate_();
}

std::string Link::str() const {
    std::vector<std::string> settings;
    if (datarate_() != unlimited) settings.push_back(describeDatarate(datarate_()));
    settings.push_back(getDelay().str());
    if (queue_() != unlimited) settings.push_back(fmt::format("queue {:.0f}", queue_()));
    if (ber_() > 0) settings.push_back(fmt::format("ber {}", ber_()));
    if (per_() > 0) settings.push_back(fmt::format("per {}", per_()));
    return fmt::to_string(fmt::join(settings, ", "));
}

}  // namespace tickwork
