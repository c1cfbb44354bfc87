#pragma once

#include "runs/iteration.h"

#include <tickwork/config/config.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tickwork::ini {

/// The entries that shape the loops; each may be null.
struct LoopOptions {
    const Entry* repeat = nullptr;
    const Entry* constraint = nullptr;
    const Entry* nestingOrder = nullptr;
};

/// The nested loops of a study, with the combinations numbered.
///
/// Only the outer loops are ever walked: as far as the last one that the constraint names or whose length depends on
/// another. The loops inside them have fixed lengths, so their positions are the digits of the run number.
class LoopNest {
public:
    LoopNest(std::vector<Iteration> iterations, const LoopOptions& options);

    std::size_t runCount() const { return outerCount_ * innerCount_; }
    /// In loop order.
    std::vector<Variable> variablesOf(std::size_t run) const;

private:
    struct Loop : Iteration {
        std::optional<ValueList> values = {};  ///< Unless the items refer to other variables.
        std::optional<std::size_t> fixedSize = {};
        std::optional<std::size_t> leaderLoop = {};  ///< The leader that is no follower itself.
    };
    struct Walk;

    std::size_t indexOf(std::string_view name) const;
    std::vector<std::size_t> findReferences(std::string_view text) const;
    void addRepetition(const Entry* repeat);
    void applyNestingOrder(std::string_view order);
    void orderByDependencies();
    void reorder(const std::vector<std::size_t>& order);
    void measure();
    std::size_t multiplySizes(std::size_t begin, std::size_t end, std::size_t cap) const;
    void walk(Walk& state, std::size_t depth);
    std::string paste(std::string_view text, std::span<const Variable> outer) const;
    const ValueList& valuesOf(const Loop& loop, std::span<const Variable> outer, ValueList& scratch) const;
    [[noreturn]] void throwTooMany(std::string_view what, std::size_t limit) const;

    std::vector<Loop> loops_;
    std::size_t outerDepth_ = 0;
    std::size_t outerCount_ = 0;
    std::size_t innerCount_ = 1;
    std::vector<std::uint32_t> outerPositions_;  ///< outerDepth_ of them for each outer combination.
};

}  // namespace tickwork::ini
