#include "runs/loop_nest.h"

#include "expressions/parser.h"
#include "options/option_values.h"
#include "runs/substitution.h"

#include <algorithm>
#include <utility>

namespace tickwork::ini {
namespace {

[[noreturn]] void throwTooShort(const Iteration& follower, std::size_t size) {
    follower.entry->fail(fmt::format("the variable '{}' has fewer values ({}) than '{}', which it follows",
                                     follower.name, size, follower.leader));
}

}  // namespace

struct LoopNest::Walk {
    const Entry* constraint;
    std::size_t constraintDepth = 0;  ///< How many loops must have a value before it can be tested.
    std::vector<Variable> variables = {};
    std::vector<std::uint32_t> positions = {};
    std::size_t steps = 0;
};

LoopNest::LoopNest(std::vector<Iteration> iterations, const LoopOptions& options) {
    for (Iteration& iteration : iterations) {
        Loop& loop = loops_.emplace_back(Loop{std::move(iteration)});
        if (!loop.isLiteral) continue;
        loop.values.emplace();
        for (std::string& item : std::exchange(loop.items, {})) loop.values->addText(std::move(item));
    }
    addRepetition(options.repeat);
    if (options.nestingOrder != nullptr)
        blame(*options.nestingOrder, [&] { applyNestingOrder(options.nestingOrder->value); });
    if (loops_.size() > 1) orderByDependencies();
    measure();

    Walk state{options.constraint};
    if (state.constraint != nullptr) {
        for (const std::size_t loop :
             blame(*state.constraint, [&] { return findReferences(state.constraint->value); })) {
            state.constraintDepth = std::max(state.constraintDepth, loop + 1);
        }
    }
    outerDepth_ = std::max(outerDepth_, state.constraintDepth);
    innerCount_ = multiplySizes(outerDepth_, loops_.size(), limits::runs + 1);
    if (multiplySizes(0, outerDepth_, limits::combinations + 1) > limits::combinations) {
        throwTooMany("combinations to test", limits::combinations);
    }
    state.variables.resize(outerDepth_);
    state.positions.resize(outerDepth_);
    walk(state, 0);
}

std::size_t LoopNest::indexOf(std::string_view name) const {
    for (std::size_t i = 0; i < loops_.size(); ++i) {
        if (loops_[i].name == name) return i;
    }
    std::vector<std::string> names;
    for (const Loop& loop : loops_) names.push_back(loop.name);
    fail("'{}' is not an iteration variable{}", excerpt(name), suggestNames(name, names));
}

std::vector<std::size_t> LoopNest::findReferences(std::string_view text) const {
    std::vector<std::size_t> references;
    substitute(text, Spelling::Either, [&](std::string_view name) {
        references.push_back(indexOf(name));
        return std::string_view{};
    });
    return references;
}

void LoopNest::addRepetition(const Entry* repeat) {
    std::int64_t count = 1;
    if (repeat != nullptr) {
        if (repeat->hadVariables) repeat->fail(repeat->key + " cannot use variables");
        count = readInteger(*repeat);
        if (count < 0) repeat->fail(repeat->key + " cannot be negative");
    }
    Loop& loop = loops_.emplace_back(Loop{{.name = std::string{repetitionName}, .entry = repeat}, ValueList{}});
    loop.values->addNumbers(0, 1, static_cast<std::size_t>(count));
}

void LoopNest::applyNestingOrder(std::string_view order) {
    std::vector<std::size_t> listed;
    std::optional<std::size_t> placeOfOthers;
    const auto isListed = [&](std::size_t loop) {
        return std::find(listed.begin(), listed.end(), loop) != listed.end();
    };
    for (const std::string_view name : splitWords(order, ",")) {
        if (name == "*" ? placeOfOthers.has_value() : isListed(indexOf(name)))
            fail("'{}' is listed twice", excerpt(name));
        if (name == "*") {
            placeOfOthers = listed.size();
        } else {
            listed.push_back(indexOf(name));
        }
    }
    auto place = static_cast<std::ptrdiff_t>(placeOfOthers.value_or(listed.size()));
    for (std::size_t loop = 0; loop < loops_.size(); ++loop) {
        if (!isListed(loop)) listed.insert(listed.begin() + place++, loop);
    }
    reorder(listed);
}

void LoopNest::orderByDependencies() {
    std::vector<std::vector<std::size_t>> needs(loops_.size());
    for (std::size_t i = 0; i < loops_.size(); ++i) {
        const Loop& loop = loops_[i];
        if (loop.name == repetitionName) continue;
        blame(*loop.entry, [&] {
            if (!loop.leader.empty()) needs[i].push_back(indexOf(loop.leader));
            for (const std::string& item : loop.items) {
                for (const std::size_t other : findReferences(item)) needs[i].push_back(other);
            }
        });
    }
    std::vector<std::size_t> order;
    std::vector<bool> taken(loops_.size());
    const auto isReady = [&](std::size_t loop) {
        while (!needs[loop].empty() && taken[needs[loop].back()]) needs[loop].pop_back();
        return !taken[loop] && needs[loop].empty();
    };
    while (order.size() < loops_.size()) {
        std::size_t next = 0;
        while (next < loops_.size() && !isReady(next)) ++next;
        if (next == loops_.size()) {
            // Following unmet needs for long enough ends on the cycle itself.
            next = static_cast<std::size_t>(std::find(taken.begin(), taken.end(), false) - taken.begin());
            for (std::size_t i = 0; i < loops_.size(); ++i) next = needs[next].back();
            loops_[next].entry->fail(fmt::format("the variable '{}' depends on itself, in a cycle through '{}'",
                                                 loops_[next].name, loops_[needs[next].back()].name));
        }
        taken[next] = true;
        order.push_back(next);
    }
    reorder(order);
}

void LoopNest::reorder(const std::vector<std::size_t>& order) {
    std::vector<Loop> reordered;
    reordered.reserve(order.size());
    for (const std::size_t loop : order) reordered.push_back(std::move(loops_[loop]));
    loops_ = std::move(reordered);
}

/// Works out what does not depend on the combination, and from which depth on no length does.
void LoopNest::measure() {
    for (std::size_t i = 0; i < loops_.size(); ++i) {
        Loop& loop = loops_[i];
        const auto refersToOthers = [&](const std::string& item) { return !findReferences(item).empty(); };
        if (!loop.values && std::none_of(loop.items.begin(), loop.items.end(), refersToOthers)) {
            ValueList values;
            valuesOf(loop, {}, values);
            loop.values = std::move(values);
        }
        if (loop.values) {
            loop.fixedSize = loop.values->size();
        } else if (std::none_of(loop.items.begin(), loop.items.end(), isRange)) {
            loop.fixedSize = loop.items.size();
        }
        if (!loop.leader.empty())
            loop.leaderLoop = loops_[indexOf(loop.leader)].leaderLoop.value_or(indexOf(loop.leader));

        const std::optional<std::size_t> neededSize = loops_[loop.leaderLoop.value_or(i)].fixedSize;
        if (!loop.fixedSize || !neededSize) {
            outerDepth_ = i + 1;
        } else if (*loop.fixedSize < *neededSize) {
            throwTooShort(loop, *loop.fixedSize);
        }
    }
}

/// The product of the fixed lengths among these loops, but no more than `cap`.
std::size_t LoopNest::multiplySizes(std::size_t begin, std::size_t end, std::size_t cap) const {
    std::size_t product = 1;
    for (std::size_t i = begin; i < end; ++i) {
        if (!loops_[i].leaderLoop) product = std::min(cap, product * std::min(cap, loops_[i].fixedSize.value_or(1)));
    }
    return product;
}

void LoopNest::walk(Walk& state, std::size_t depth) {
    if (state.constraint != nullptr && depth == state.constraintDepth) {
        const auto test = [&] { return evaluateInStudy(paste(state.constraint->value, state.variables)).toBool(); };
        if (!blame(*state.constraint, test)) return;
    }
    if (depth == outerDepth_) {
        ++outerCount_;
        if (runCount() > limits::runs) throwTooMany("runs", limits::runs);
        outerPositions_.insert(outerPositions_.end(), state.positions.begin(), state.positions.end());
        return;
    }
    const Loop& loop = loops_[depth];
    ValueList scratch;
    const ValueList& values = valuesOf(loop, state.variables, scratch);
    const std::size_t begin = loop.leaderLoop ? state.positions[*loop.leaderLoop] : 0;
    const std::size_t end = loop.leaderLoop ? begin + 1 : values.size();
    if (end > values.size()) throwTooShort(loop, values.size());
    // Steps of the outer loops count too, so there is room for more steps than combinations.
    constexpr std::size_t mostSteps = 3 * limits::combinations;
    state.steps += end - begin;
    if (std::max(state.steps, outerPositions_.size()) > mostSteps)
        throwTooMany("combinations to test", limits::combinations);
    for (std::size_t position = begin; position < end; ++position) {
        state.positions[depth] = static_cast<std::uint32_t>(position);
        state.variables[depth].value = values[position];
        walk(state, depth + 1);
    }
}

std::string LoopNest::paste(std::string_view text, std::span<const Variable> outer) const {
    return substitute(text, Spelling::Either,
                      [&](std::string_view name) -> const std::string& { return outer[indexOf(name)].value; });
}

const ValueList& LoopNest::valuesOf(const Loop& loop, std::span<const Variable> outer, ValueList& scratch) const {
    if (loop.values) return *loop.values;
    blame(*loop.entry, [&] {
        std::size_t growth = 0;
        for (const std::string& item : loop.items) {
            std::string text = paste(item, outer);
            growth += text.size() - std::min(text.size(), item.size());
            if (growth > limits::totalBytes) throwTooMuchText();
            if (isRange(item)) {
                scratch.addRange(text);
            } else {
                scratch.addText(std::move(text));
            }
        }
    });
    return scratch;
}

void LoopNest::throwTooMany(std::string_view what, std::size_t limit) const {
    const auto weight = [](const Loop& loop) { return loop.entry == nullptr ? 0 : loop.fixedSize.value_or(npos); };
    const auto longest = std::max_element(loops_.begin(), loops_.end(),
                                          [&](const Loop& a, const Loop& b) { return weight(a) < weight(b); });
    longest->entry->fail(fmt::format("the study has more {} than the limit of {}", what, limit));
}

std::vector<Variable> LoopNest::variablesOf(std::size_t run) const {
    std::vector<std::size_t> positions(loops_.size());
    for (std::size_t i = loops_.size(); i-- > outerDepth_;) {
        const std::size_t size = loops_[i].leaderLoop ? 1 : loops_[i].fixedSize.value_or(1);
        positions[i] = run % size;
        run /= size;
    }
    std::copy_n(outerPositions_.begin() + static_cast<std::ptrdiff_t>(run * outerDepth_), outerDepth_,
                positions.begin());

    std::vector<Variable> variables;
    variables.reserve(loops_.size());
    for (std::size_t i = 0; i < loops_.size(); ++i) {
        ValueList scratch;
        const Loop& loop = loops_[i];
        variables.push_back({loop.name, valuesOf(loop, variables, scratch)[positions[loop.leaderLoop.value_or(i)]]});
    }
    return variables;
}

}  // namespace tickwork::ini
