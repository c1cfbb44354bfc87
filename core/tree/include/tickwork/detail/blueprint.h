#pragma once

#include <tickwork/detail/recipe.h>
#include <tickwork/model/assign.h>
#include <tickwork/model/registry.h>

#include <functional>
#include <memory>
#include <tuple>
#include <vector>

namespace tickwork::detail {

/// Says how to make a module. `construct` is called at once, and so may refer to the caller's arguments.
struct Blueprint {
    /// Defined in the library, so that models need not compile it.
    ~Blueprint();

    std::function<std::unique_ptr<Module>()> construct;
    std::vector<Assign> assignments;
    /// The module serves a member of its parent, as a link serves an output. Its name may have dots and brackets, and
    /// it finishes after its parent, so that it can account for what the parent's finish() does.
    bool isAuxiliary = false;
    /// Empty if a checkpoint could not make the module again.
    std::function<std::unique_ptr<KeptArguments>()> keepArguments = {};
};

/// Sorts the arguments of `add` into assignments and constructor arguments.
template <class Argument>
auto keepUnlessAssign(std::vector<Assign>& assignments, Argument&& argument) {
    if constexpr (std::same_as<std::remove_cvref_t<Argument>, Assign>) {
        assignments.push_back(std::forward<Argument>(argument));
        return std::tuple{};
    } else if constexpr (std::same_as<std::remove_cvref_t<Argument>, AssignList>) {
        for (const auto& each : argument.assignments) assignments.push_back(each);
        return std::tuple{};
    } else {
        return std::forward_as_tuple(std::forward<Argument>(argument));
    }
}

/// Calls `use` with the blueprint of a T.
template <class T, class... Arguments>
T& withBlueprint(const auto& use, Arguments&&... arguments) {
    static_assert(std::is_convertible_v<T*, Module*>, "a module is declared as `class Name : public tickwork::Module`");
    Blueprint blueprint;
    auto rest = std::tuple_cat(keepUnlessAssign(blueprint.assignments, std::forward<Arguments>(arguments))...);
    blueprint.construct = [&rest] {
        const auto make = []<class... Each>(Each&&... each) {
            static_assert(std::is_constructible_v<T, Each...>,
                          "the module needs a public constructor for the arguments that follow its name");
            return makeModule<T>(std::forward<Each>(each)...);
        };
        return std::apply(make, std::move(rest));
    };
    [&]<class... Each>(std::tuple<Each...>& each) {
        if constexpr (Remakable<T, Each...>) {
            blueprint.keepArguments = [&each] { return std::apply(ArgumentsFor<T, Each...>::keep, each); };
        }
    }(rest);
    return static_cast<T&>(use(blueprint));
}

}  // namespace tickwork::detail
