#include "fault_list.h"

#include <fmt/ranges.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/carrier.h>
#include <tickwork/model/log.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <set>

namespace tickwork::control {
namespace {

constexpr int faultStream = 1000;
constexpr std::array<std::string_view, 3> actions{"drop", "delay", "force"};
constexpr std::array<std::string_view, 4> conditions{"from", "to", "chance", "towards"};
constexpr std::string_view blanks = " \t\r\n";

bool isAmong(std::string_view word, const auto& words) { return std::ranges::count(words, word) > 0; }

/// Cuts the text at those separators that are outside JSON strings, and leaves out empty pieces.
std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    bool isQuoted = false;
    for (std::size_t start = 0, i = 0; i <= text.size(); ++i) {
        if (i == text.size() || (!isQuoted && separators.find(text[i]) != std::string_view::npos)) {
            if (text.find_first_not_of(blanks, start) < i) pieces.push_back(text.substr(start, i - start));
            start = i + 1;
        } else if (text[i] == '"') {
            isQuoted = !isQuoted;
        } else if (text[i] == '\\' && i + 1 < text.size()) {
            ++i;
        }
    }
    return pieces;
}

double readChance(std::string_view text) {
    const bool isPercent = text.ends_with('%');
    const double chance =
        Value::parseNumber(text.substr(0, text.find_last_not_of("% ") + 1)).toDouble() / (isPercent ? 100 : 1);
    if (chance >= 0 && chance <= 1) return chance;
    throw Error("a chance is from 0 to 1, or from 0% to 100%");
}

bool leadsTo(const Port& port, const PathPattern& pattern) {
    if (pattern.matches(port.getFullPath())) return true;
    Carrier* carrier = port.getCarrier();
    return carrier != nullptr && std::ranges::any_of(carrier->getExit().getRoutes(), [&](const Route& route) {
               return leadsTo(*route.target, pattern);
           });
}

}  // namespace

std::vector<std::atomic<bool>*> FaultUsage::track(const std::string& source, std::string_view text) {
    const std::scoped_lock lock{mutex_};
    std::vector<std::atomic<bool>*> flags;
    for (const std::string_view fault : split(text, ";")) {
        flags.push_back(&hasApplied_[{source, boost::trim_copy(std::string{fault})}]);
    }
    return flags;
}

void FaultUsage::warnOfUnused(const Module& module) const {
    for (const auto& [key, hasApplied] : hasApplied_) {
        if (hasApplied) continue;
        writeWarning(module,
                     fmt::format("the fault '{:.200}' ({}) never applied: the output itself sent no message that "
                                 "met its conditions",
                                 key.second, key.first));
    }
}

FaultList::FaultList(std::string_view text, const AnyOutput& output) : output_(&output) {
    for (const std::string_view fault : split(text, ";")) faults_.push_back(parse(fault));
}

FaultList::Fault FaultList::parse(std::string_view text) const {
    const std::vector<std::string_view> words = split(text, blanks);
    if (!isAmong(words.front(), actions)) {
        throw Error(fmt::format("a fault starts with drop, delay or force, without quotes, and not with '{:.40}'",
                                words.front()));
    }
    Fault fault;
    std::set<std::string_view> seen;
    for (auto word = words.begin(); word != words.end();) {
        const auto next = std::find_if(word + 1, words.end(), [](auto each) { return isAmong(each, conditions); });
        const auto argument = next == word + 1 ? "" : std::string_view{word[1].begin(), next[-1].end()};
        if (!seen.insert(*word).second) throw Error(fmt::format("a fault has one '{}'; a ';' starts the next", *word));
        try {
            readClause(fault, *word, argument);
        } catch (const Error& error) {
            throw Error(fmt::format("in '{:.200}': {}", std::string_view{word->begin(), next[-1].end()}, error.what()));
        }
        word = next;
    }
    if (fault.to <= fault.from) throw Error("the time after 'to' must be later than that after 'from'");
    return fault;
}

void FaultList::readClause(Fault& fault, std::string_view word, std::string_view argument) const {
    if (word == "drop") {
        if (!argument.empty()) throw Error(fmt::format("only {} can follow", fmt::join(conditions, ", ")));
        fault.delay = Duration::never();
    } else if (argument.empty()) {
        throw Error("a value must follow");
    } else if (word == "delay") {
        fault.delay = Duration::fromTicks(Value::parseNumber(argument).toPicoseconds());
        if (fault.delay < Duration{}) throw Error("a delay cannot be negative");
    } else if (word == "force") {
        fault.value = parseJson(argument);
        const MessageType& type = output_->getMessageType();
        type.requireEncodable("forcing a value on " + output_->getFullPath());
        assignFromJsonValue({type.shape, AnyMessage::makeDefault(type).view().data}, *fault.value);
    } else if (word == "chance") {
        fault.chance = readChance(argument);
    } else if (word == "towards") {
        fault.towards.emplace(argument);
    } else {
        const Config& config = output_->getOwner()->getSimulation()->getConfig();
        (word == "from" ? fault.from : fault.to) = SimTime::fromTicks(config.parseTime(argument));
    }
}

void FaultList::requireTargets() const {
    std::vector<Route> routes = output_->getRoutes();
    std::erase_if(routes, [](const Route& route) { return route.target->getKind() == MemberKind::Collector; });
    for (const Fault& fault : faults_) {
        const auto matches = [&fault](const Route& route) { return leadsTo(*route.target, *fault.towards); };
        if (!fault.towards || routes.empty() || std::ranges::any_of(routes, matches)) continue;
        throw Error(fmt::format("'towards' matches no input that {} leads to; the first is {}", output_->getFullPath(),
                                routes.front().target->getFullPath()));
    }
}

void FaultList::reportTo(const std::vector<std::atomic<bool>*>& flags) {
    for (std::size_t i = 0; i < flags.size(); ++i) faults_.at(i).hasApplied = flags[i];
}

Duration FaultList::operator()(const Port& target, MessageView message) const {
    // Otherwise a collector would use up draws, and so change the run that it looks at.
    if (target.getKind() == MemberKind::Collector) return {};
    Module& sender = *output_->getOwner();
    Duration delay;
    for (const Fault& fault : faults_) {
        if (sender.simTime() < fault.from || sender.simTime() >= fault.to) continue;
        if (fault.towards && !leadsTo(target, *fault.towards)) continue;
        if (fault.hasApplied != nullptr && !*fault.hasApplied) *fault.hasApplied = true;
        if (fault.chance < 1 && !sender.rng(faultStream).bernoulli(fault.chance)) continue;
        if (fault.delay == Duration::never()) return fault.delay;
        if (fault.value) assignFromJsonValue({message.type->shape, message.data}, *fault.value);
        delay += fault.delay;
    }
    return delay;
}

}  // namespace tickwork::control
