#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace tickwork {

namespace detail {

template <class Range>
concept RangeOfNumbers = requires(const Range& range) {
    { *std::begin(range) } -> std::convertible_to<double>;
};

/// The greatest of the weights. Throws unless all are finite and not negative, and one is above zero.
double greatestWeight(std::span<const double> weights);

}  // namespace detail

/// Relative weights, prepared so that Rng::choice takes constant time. Immutable, so threads may share them.
class Weights {
public:
    /// The weights are finite and not negative, and at least one is above zero.
    explicit Weights(std::span<const double> weights);
    Weights(std::initializer_list<double> weights) : Weights(std::span<const double>{weights}) {}
    template <detail::RangeOfNumbers Range>
    explicit Weights(const Range& weights)
        : Weights(std::span<const double>{std::vector<double>(std::begin(weights), std::end(weights))}) {}

    std::size_t size() const { return slots_.size(); }
    /// Gives the index for two uniform draws: a slot below size(), and a fraction in [0, 1).
    std::size_t select(std::size_t slot, double fraction) const {
        return fraction < slots_[slot].ownShare ? slot : slots_[slot].alias;
    }

private:
    /// Walker's alias method: each slot is equally likely, and is shared by its own index and one other.
    struct Slot {
        double ownShare;
        std::size_t alias;
    };

    std::vector<Slot> slots_;
};

}  // namespace tickwork
