#include <tickwork/config/error.h>
#include <tickwork/extension/wiring_observer.h>
#include <tickwork/model/link.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <functional>

namespace tickwork {
namespace {

/// A bit then takes 11 days, and its picoseconds still fit a BitClock.
constexpr double lowestDatarate = 1e-6;
constexpr std::int64_t longestMessage = std::int64_t{1} << 53;

void requireOfLink(bool holds, const Parameter& parameter, std::string_view rule) {
    if (holds) return;
    const std::string source = parameter.getSource();
    throw Error(fmt::format("{} is {}, from {}; {}", parameter.getFullPath(), parameter.str(),
                            source == "parent" ? "its Channel" : source, rule));
}

[[noreturn, gnu::noinline]] void refuseBitLength(MessageView message, std::int64_t bits) {
    throw Error(fmt::format("the bitLength() of {} is {}; a length cannot be negative, or over 2^53 bits",
                            message.str(), bits));
}

std::string describeDatarate(double datarate) {
    constexpr std::array prefixes{"", "k", "M", "G", "T"};
    std::size_t prefix = 0;
    for (; datarate >= 1000 && prefix + 1 < prefixes.size(); ++prefix) datarate /= 1000;
    return fmt::format("{:.12g}{}bps", datarate, prefixes[prefix]);
}

}  // namespace

AssignList detail::listAssignments(const Channel& channel) {
    std::vector<Assign> assignments;
    const auto assign = [&assignments](std::string_view name, const auto& setting) {
        if (setting) assignments.emplace_back(name, *setting);
    };
    assign("datarate", channel.datarate);
    assign("delay", channel.delay);
    assign("queue", channel.queue);
    assign("ber", channel.ber);
    assign("per", channel.per);
    return {assignments};
}

Duration Link::prepare() {
    requireOfLink(datarate_() > 0, datarate_, "a data rate must be above zero");
    requireOfLink(datarate_() >= lowestDatarate, datarate_, "the lowest data rate is 1e-6bps");
    requireOfLink(latency_() >= Duration{}, latency_, "a delay cannot be negative");
    requireOfLink(queue_() >= 0 && queue_() == std::floor(queue_()), queue_,
                  "a queue holds a whole number of messages, from 0, or inf");
    for (const Param<double>* chance : {&ber_, &per_}) {
        requireOfLink((*chance)() >= 0 && (*chance)() <= 1, *chance, "a probability is from 0 to 1");
    }
    if (measure_ == nullptr) {
        const std::string rule =
            fmt::format("that needs a length, so give {} a member `std::int64_t bitLength() const`",
                        getSource()->getMessageType().getName());
        requireOfLink(datarate_() == unlimited, datarate_, rule);
        requireOfLink(ber_() == 0, ber_, rule);
    }

    clock_ = detail::BitClock{datarate_()};
    longestQueue_ = static_cast<std::int64_t>(std::min(queue_(), 0x1p62));
    hasErrors_ = ber_() > 0 || per_() > 0;
    return latency_();
}

inline std::uint64_t Link::measure(const Transit& transit) const {
    const std::int64_t bits = measure_ != nullptr ? measure_(transit.message.data) : 0;
    if (bits < 0 || bits > longestMessage) refuseBitLength(transit.message, bits);
    return static_cast<std::uint64_t>(bits);
}

Link::Fate Link::drawFate(std::uint64_t bits) {
    if (ber_() > 0 && bits > 0) {
        const double chance = -std::expm1(static_cast<double>(bits) * std::log1p(-ber_()));
        if (rng().uniform01() < chance) return BitError;
    }
    return per_() > 0 && rng().uniform01() < per_() ? PacketError : Arrives;
}

void Link::carry(const Transit& transit) {
    const std::uint64_t bits = measure(transit);
    if (!isUpNow()) return lostWhileDown_.add();
    const std::int64_t ahead = countAboard();
    if (ahead > longestQueue_) return lostToQueue_.add();

    const SimTime now = simTime();
    if (now > freeTime_) clock_.restart();
    const SimTime leaves = std::max(now, freeTime_) + clock_.advance(bits);
    const Fate fate = hasErrors_ ? drawFate(bits) : Arrives;
    const std::uint64_t note = bits << lengthShift | (leaves > now ? takesTime : 0) | fate;
    fate == Arrives ? pass(transit, leaves, note) : passLost(leaves, note);

    backlogBits_ += static_cast<std::int64_t>(bits);
    freeTime_ = leaves;
    if (ahead > 0) {
        queueLength_.set(ahead);
    } else if (leaves > now) {
        busy_.set(1);
    }
    if (leaves == now) catchUp();
}

void Link::departed(SimTime time, std::uint64_t note) {
    const auto bits = static_cast<std::int64_t>(note >> lengthShift);
    backlogBits_ -= bits;
    if (countAboard() > 0) {
        queueLength_.setSince(time, static_cast<double>(countAboard() - 1));
    } else if ((note & takesTime) != 0) {
        busy_.setSince(time, 0);
    }

    const auto fate = static_cast<Fate>(note % takesTime);
    if (fate != Arrives) return (fate == BitError ? lostToBitErrors_ : lostToPacketErrors_).addAt(time);
    sent_.addAt(time);
    sentBits_.addAt(time, bits);
}

void Link::finish() { recordScalar("unsent", getBacklog()); }

/// The books are kept late, so a question brings them up to date. That changes no answer.
const Link& Link::current() const {
    requireWithinReach(*this, "read the state of");
    const_cast<Link*>(this)->catchUp();
    return *this;
}

LinkCounts Link::getCounts() const {
    current();
    return {sent_.getCount(),
            sentBits_.getCount(),
            lostToQueue_.getCount(),
            lostToBitErrors_.getCount(),
            lostToPacketErrors_.getCount(),
            lostWhileDown_.getCount()};
}

inline bool Link::isUpNow() const {
    const SimTime now = simTime();
    return isSetUp_ && now >= outageEnd_ && (outages_.empty() || now < outages_.back().start);
}

bool Link::isUp() const { return current().isUpNow(); }

void Link::setUp(bool isUp) {
    requireWithinReach(*this, isUp ? "bring up" : "take down");
    if (isUp == isSetUp_) return;
    announceChange();
    isSetUp_ = isUp;
    if (!isUp) loseBacklog();
}

void Link::loseBacklog() {
    const std::int64_t lost = recall();
    if (lost == 0) return;
    lostWhileDown_.add(lost);
    backlogBits_ = 0;
    freeTime_ = simTime();
    clock_.restart();
    busy_.set(0);
    if (lost > 1) queueLength_.set(0);
}

void Link::planOutage(SimTime start, SimTime end) {
    requireWithinReach(*this, "plan an outage of");
    if (start < simTime() || end <= start) {
        throw Error(
            fmt::format("{} cannot be down from t={} to t={}; an outage starts now or later, and ends after that",
                        getFullPath(), start, end));
    }
    announceChange();
    outages_.insert(std::ranges::upper_bound(outages_, start, std::greater{}, &Outage::start), {start, end});
    beginOutage();
}

void Link::beginOutage() {
    for (; !outages_.empty() && outages_.back().start <= simTime(); outages_.pop_back()) {
        outageEnd_ = std::max(outageEnd_, outages_.back().end);
        loseBacklog();
    }
    outage_.scheduleAt(outages_.empty() ? SimTime::never() : outages_.back().start, Priority{INT_MIN});
}

std::vector<Outage> Link::getOutages() const {
    std::vector<Outage> outages{current().outages_.rbegin(), outages_.rend()};
    const SimTime upAgain = isSetUp_ ? outageEnd_ : SimTime::never();
    if (upAgain > simTime()) outages.insert(outages.begin(), {simTime(), upAgain});
    return outages;
}

std::string Link::str() const {
    std::vector<std::string> settings;
    if (datarate_() != unlimited) settings.push_back(describeDatarate(datarate_()));
    settings.push_back(getDelay().str());
    if (queue_() != unlimited) settings.push_back(fmt::format("queue {}", longestQueue_));
    if (ber_() > 0) settings.push_back(fmt::format("ber {}", ber_()));
    if (per_() > 0) settings.push_back(fmt::format("per {}", per_()));
    return fmt::to_string(fmt::join(settings, ", "));
}

template void detail::enlistState(Link* module);

}  // namespace tickwork
