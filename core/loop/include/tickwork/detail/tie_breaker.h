#pragma once

#include <tickwork/extension/event.h>

#include <cstdint>

namespace tickwork::detail {

/// A module's place in the order of initialisation.
enum class SenderRank : std::uint32_t {};

/// Gives the scheduling calls of one partition their order keys.
///
/// In the `scheduled` order, a key is the number of the call. In the `sender` order, the high bits hold the sender's
/// rank, or all ones if the event is due at once, and the low bits hold the number of the call. One sender makes all
/// its calls in one partition, so the keys of different partitions compare as they would in a sequential run.
class TieBreaker {
public:
    OrderKey takeKey(SenderRank sender, bool isDueAtOnce) {
        if (rankUnit_ == 0) return calls_++;
        if (calls_ == mostCalls_) [[unlikely]] {
            throwOutOfKeys();
        }
        return (static_cast<OrderKey>(sender) * rankUnit_ | (isDueAtOnce ? instantBits_ : 0)) + calls_++;
    }
    OrderKey peekInstantKey() const { return instantBits_ + calls_; }
    std::uint64_t countCalls() const { return calls_; }
    std::uint64_t getCallOf(OrderKey key) const { return rankUnit_ == 0 ? key : key % rankUnit_; }
    /// The rank of outside input, which follows all modules.
    SenderRank getOutsideRank() const { return outsideRank_; }

    // Until the order is chosen, a module's rank is its number in the order of construction.

    static SenderRank getEarlyRank(OrderKey earlyKey) { return SenderRank(earlyKey / earlyUnit); }
    void chooseScheduledOrder() { rankUnit_ = 0; }
    void chooseSenderOrder(std::uint32_t modules);
    /// Converts a key that was taken before the order was chosen.
    OrderKey translate(OrderKey earlyKey, SenderRank sender) const {
        return static_cast<OrderKey>(sender) * rankUnit_ + earlyKey % earlyUnit;
    }
    /// Until this is called, an event that is due at once sorts by its sender like any other.
    void endInitialization() { instantBits_ = -rankUnit_; }

    /// Makes this the number of the next call, for a restored run.
    void skipTo(std::uint64_t calls) { calls_ = calls; }

private:
    static constexpr OrderKey earlyUnit = OrderKey{1} << 32;
    /// The two highest keys are kept for the time limit and the target of runUntil().
    static constexpr std::uint64_t reservedKeys = 2;

    [[noreturn]] void throwOutOfKeys() const;

    std::uint64_t calls_ = 0;
    OrderKey rankUnit_ = earlyUnit;
    OrderKey instantBits_ = 0;
    std::uint64_t mostCalls_ = earlyUnit - reservedKeys;
    SenderRank outsideRank_{UINT32_MAX};
};

}  // namespace tickwork::detail
