#include <tickwork/model/rng.h>
#include <tickwork/model/weights.h>

#include <algorithm>

#include "argument_checks.h"

namespace tickwork {
namespace {

/// Gives the sum in units of the greatest weight, so that it cannot overflow.
double sumOfWeights(std::span<const double> weights, double greatest) {
    double sum = 0;
    for (const double weight : weights) sum += weight / greatest;
    return sum;
}

}  // namespace

double detail::greatestWeight(std::span<const double> weights) {
    double greatest = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (!isFiniteNonNegative(weights[i])) {
            throw Error(fmt::format("weight {} is {}; a weight is finite and not negative", i, weights[i]));
        }
        greatest = std::max(greatest, weights[i]);
    }
    if (greatest == 0) throw Error("there is nothing to choose: no weight is above zero");
    return greatest;
}

Weights::Weights(std::span<const double> weights) {
    const double greatest = detail::greatestWeight(weights);
    const double scale = static_cast<double>(weights.size()) / sumOfWeights(weights, greatest);
    std::vector<std::size_t> light;
    std::vector<std::size_t> heavy;
    slots_.reserve(weights.size());
    for (std::size_t i = 0; i < weights.size(); ++i) {
        slots_.push_back({weights[i] / greatest * scale, i});
        (slots_[i].ownShare < 1 ? light : heavy).push_back(i);
    }
    // An index above the mean weight fills up the slot of one below it. An index that rounding leaves over stays its
    // own alias.
    while (!light.empty() && !heavy.empty()) {
        Slot& filled = slots_[light.back()];
        light.pop_back();
        filled.alias = heavy.back();
        double& left = slots_[filled.alias].ownShare;
        left = (left + filled.ownShare) - 1;
        if (left < 1) {
            light.push_back(filled.alias);
            heavy.pop_back();
        }
    }
}

std::size_t Rng::choice(const Weights& weights) {
    const std::uint64_t slot = upTo(weights.size() - 1);
    return weights.select(slot, uniform01());
}

std::size_t Rng::choice(std::span<const double> weights) {
    const double greatest = detail::greatestWeight(weights);
    double left = uniform01() * sumOfWeights(weights, greatest);
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
        if (weights[i] > 0) chosen = i;
        left -= weights[i] / greatest;
    }
    return chosen;
}

}  // namespace tickwork
