#include <tickwork/config/error.h>
#include <tickwork/extension/partition_guard.h>
#include <tickwork/model/link.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <functional>

namespace tickwork {
namespace {

constexpr std::int64_t longestMessage = std::int64_t{1} << 53;

[[noreturn, gnu::noinline]] void refuseBitLength(MessageView message, std::int64_t bits) {
    throw Error(fmt::format("the bitLength() of {} is {}; a length cannot be negative, or over 2^53 bits",
                            message.str(), bits));
}

}  // namespace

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

[[gnu::noinline]] void Link::refuse(const Transit& transit, LossCause cause) {
    (cause == LossCause::Down ? lostWhileDown_ : lostToQueue_).add();
    lostMessage.emit({cause, transit.message});
}

[[gnu::always_inline]] inline void Link::admit(const Transit& transit, std::uint64_t bits, Fate fate) {
    const std::int64_t ahead = countBacklog();
    const SimTime now = simTime();
    if (now > freeTime_) clock_.restart();
    const SimTime leaves = std::max(now, freeTime_) + clock_.advance(bits);
    const std::uint64_t note = bits << lengthShift | (leaves > now ? takesTime : 0) | fate;
    if (isFirstBitMode_) [[unlikely]] {
        const SimTime starts = std::max(now, freeTime_);
        fate == Arrives ? pass(transit, starts, FirstBit) : passLost(starts, FirstBit);
        passLost(leaves, note);
        if (starts == now && leaves > now) catchUp();
    } else {
        fate == Arrives ? pass(transit, leaves, note) : passLost(leaves, note);
    }

    backlogBits_ += static_cast<std::int64_t>(bits);
    freeTime_ = leaves;
    if (ahead > 0) {
        queueLength_.set(ahead);
    } else if (leaves > now) {
        busy_.set(1);
    }
    if (leaves == now) catchUp();
}

[[gnu::noinline]] void Link::admitAtRisk(const Transit& transit, std::uint64_t bits) {
    const Fate fate = drawFate(bits);
    admit(transit, bits, fate);
    if (fate != Arrives)
        lostMessage.emit({fate == BitError ? LossCause::BitError : LossCause::PacketError, transit.message});
}

void Link::carry(const Transit& transit) {
    const std::uint64_t bits = measure(transit);
    if (!isUpNow()) return refuse(transit, LossCause::Down);
    if (countBacklog() > longestQueue_) return refuse(transit, LossCause::Queue);
    hasErrors_ ? admitAtRisk(transit, bits) : admit(transit, bits, Arrives);
}

void Link::departed(SimTime time, std::uint64_t note) {
    if (note == FirstBit) return;
    const auto bits = static_cast<std::int64_t>(note >> lengthShift);
    backlogBits_ -= bits;
    if (countBacklog() > 0) {
        queueLength_.setSince(time, static_cast<double>(countBacklog() - 1));
    } else if ((note & takesTime) != 0) {
        busy_.setSince(time, 0);
    }

    const auto fate = static_cast<Fate>(note % takesTime);
    if (fate != Arrives) return (fate == BitError ? lostToBitErrors_ : lostToPacketErrors_).addAt(time);
    sent_.addAt(time);
    sentBits_.addAt(time, bits);
}

void Link::restored() {
    takeSettings();
    // A checkpoint may list the outages in any order.
    std::ranges::make_heap(outages_, std::greater{}, &Outage::start);
}

void Link::finish() { recordScalar("unsent", getBacklog()); }

/// No event marks the end of a transmission, so each query first counts the messages that have left by now.
const Link& Link::current() const {
    requireOwnPartition(*this, "read the state of");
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
    return isSetUp_ && now >= outageEnd_ && (outages_.empty() || now < outages_.front().start);
}

bool Link::isUp() const { return current().isUpNow(); }

void Link::setUp(bool isUp) {
    requireOwnPartition(*this, isUp ? "bring up" : "take down");
    if (isUp == isSetUp_) return;
    announceChange();
    isSetUp_ = isUp;
    if (!isUp) loseBacklog();
}

/// The message that is being sent keeps its departure time. The waiting ones keep theirs too, unless the rate has
/// changed.
void Link::rescheduleBacklog(bool hasNewRate) {
    struct Waiting {
        AnyMessage message;
        Priority priority;
        SimTime leaves;
        std::uint64_t note;
    };
    std::vector<Waiting> backlog;
    forEachAboard([&backlog](const MessageAboard& each, std::uint64_t note) {
        const MessageView& message = each;
        backlog.push_back(
            {each.type != nullptr ? AnyMessage{message} : AnyMessage{}, each.priority, each.leaves, note});
    });
    if (backlog.empty()) return;
    recall();
    if (hasNewRate) clock_.restart();
    for (Waiting& each : backlog) {
        const bool keepsTime = !hasNewRate || &each == &backlog.front();
        freeTime_ = keepsTime ? each.leaves : freeTime_ + clock_.advance(each.note >> lengthShift);
        const MessageView message = each.message.view();
        message.type != nullptr ? pass({message, each.priority}, freeTime_, each.note) : passLost(freeTime_, each.note);
    }
}

void Link::loseBacklog() {
    // A subscriber may use the link, so it hears of these messages only when the counts are in order.
    std::vector<AnyMessage> untold;
    std::optional<std::uint64_t> firstNote;
    forEachAboard([&](MessageView message, std::uint64_t note) {
        if (!firstNote) firstNote = note;
        const bool wouldArrive = isFirstBitMode_ ? message.type != nullptr : note % takesTime == Arrives;
        if (wouldArrive && lostMessage.hasSubscribers()) {
            untold.push_back(message.type != nullptr ? AnyMessage{message} : AnyMessage{});
        }
    });
    if (!firstNote) return;
    const std::int64_t backlog = countBacklog();
    recall();
    // A message whose first bit has been delivered cannot be taken back.
    if (isFirstBitMode_) departed(simTime(), *firstNote);
    lostWhileDown_.add(isFirstBitMode_ ? backlog - 1 : backlog);
    backlogBits_ = 0;
    freeTime_ = simTime();
    clock_.restart();
    busy_.set(0);
    if (backlog > 1) queueLength_.set(0);
    for (AnyMessage& message : untold) lostMessage.emit({LossCause::Down, message.view()});
}

void Link::planOutage(SimTime start, SimTime end) {
    requireOwnPartition(*this, "plan an outage of");
    if (start < simTime() || end <= start) {
        throw Error(
            fmt::format("{} cannot be down from t={} to t={}; an outage starts now or later, and ends after that",
                        getFullPath(), start, end));
    }
    announceChange();
    outages_.push_back({start, end});
    std::ranges::push_heap(outages_, std::greater{}, &Outage::start);
    beginOutage();
}

void Link::beginOutage() {
    const std::size_t planned = outages_.size();
    for (; !outages_.empty() && outages_.front().start <= simTime(); outages_.pop_back()) {
        outageEnd_ = std::max(outageEnd_, outages_.front().end);
        std::ranges::pop_heap(outages_, std::greater{}, &Outage::start);
    }
    outage_.scheduleAt(outages_.empty() ? SimTime::never() : outages_.front().start, Priority{INT_MIN});
    if (outages_.size() != planned) loseBacklog();
}

std::vector<Outage> Link::getOutages() const {
    std::vector<Outage> outages = current().outages_;
    std::ranges::sort(outages, {}, &Outage::start);
    const SimTime upAgain = isSetUp_ ? outageEnd_ : SimTime::never();
    if (upAgain > simTime()) outages.insert(outages.begin(), {simTime(), upAgain});
    return outages;
}

template void registerState(Link* module);

}  // namespace tickwork
