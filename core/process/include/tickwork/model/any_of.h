#pragma once

#include <tickwork/detail/wait_group.h>

#include <array>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace tickwork {
namespace detail {

template <bool NeedsAll, class... Parts>
class [[nodiscard]] TupleGroup final : public WaitGroup {
public:
    template <class... Operands>
    explicit TupleGroup(std::in_place_t /*tag*/, Operands&... operands)
        : WaitGroup(sizeof...(Parts), NeedsAll), parts_(std::move(operands)...) {}

    auto takeResult() {
        if constexpr (NeedsAll) {
            return std::apply([](Parts&... each) { return std::tuple<PartResult<Parts>...>{takeResultOf(each)...}; },
                              parts_);
        } else {
            return takeWinner<0>();
        }
    }

private:
    Waiter& getPart(std::size_t index) override {
        return *std::apply([](Parts&... each) { return std::array<Waiter*, sizeof...(Parts)>{&each...}; },
                           parts_)[index];
    }
    template <std::size_t Index>
    auto takeWinner() {
        if constexpr (Index + 1 < sizeof...(Parts)) {
            if (Index != getWinner()) return takeWinner<Index + 1>();
        }
        return std::variant<PartResult<Parts>...>{std::in_place_index<Index>, takeResultOf(std::get<Index>(parts_))};
    }

    std::tuple<Parts...> parts_;
};

template <bool NeedsAll, class Part>
class [[nodiscard]] VectorGroup final : public WaitGroup {
public:
    template <class Operand>
    explicit VectorGroup(std::vector<Operand>& operands) : WaitGroup(operands.size(), NeedsAll) {
        parts_.reserve(operands.size());
        for (Operand& operand : operands) parts_.emplace_back(std::move(operand));
    }

    auto takeResult() {
        if constexpr (NeedsAll) {
            std::vector<PartResult<Part>> results;
            results.reserve(parts_.size());
            for (Part& part : parts_) results.push_back(takeResultOf(part));
            return results;
        } else {
            return std::pair{getWinner(), takeResultOf(parts_[getWinner()])};
        }
    }

private:
    Waiter& getPart(std::size_t index) override { return parts_[index]; }

    std::vector<Part> parts_;
};

}  // namespace detail

/// To be awaited. The process resumes in an event of this priority: with `Priority{-1}`, before the ordinary events of
/// that instant.
inline detail::Timeout delay(Duration length, Priority priority) { return detail::Timeout{Delay{length}, priority}; }
inline detail::Timeout until(SimTime time, Priority priority) { return detail::Timeout{Until{time}, priority}; }

/// Waits for the first of several waits, tasks or processes. They begin in order, until one is met. The losers are
/// withdrawn at the moment of the win, and take nothing. Gives a std::variant whose index() is the winner's, with its
/// result, or std::monostate if it has none.
///
/// A task that loses is cancelled, and a process that was only waited for runs on. Calls of anyOf and allOf may be
/// nested.
template <class First, class... Others>
auto anyOf(First first, Others... others) {
    return detail::TupleGroup<false, typename detail::PartFor<First>::Type, typename detail::PartFor<Others>::Type...>{
        std::in_place, first, others...};
}

/// Waits for all of them, and gives a std::tuple of their results. Each takes what it waits for as soon as it can.
template <class First, class... Others>
auto allOf(First first, Others... others) {
    return detail::TupleGroup<true, typename detail::PartFor<First>::Type, typename detail::PartFor<Others>::Type...>{
        std::in_place, first, others...};
}

/// Gives a std::pair of the winner's index and its result.
template <class Operand>
auto anyOf(std::vector<Operand> operands) {
    return detail::VectorGroup<false, typename detail::PartFor<Operand>::Type>{operands};
}

/// Gives a std::vector of the results.
template <class Operand>
auto allOf(std::vector<Operand> operands) {
    return detail::VectorGroup<true, typename detail::PartFor<Operand>::Type>{operands};
}

}  // namespace tickwork
