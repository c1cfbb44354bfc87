#pragma once

#include <tickwork/model/registry.h>
#include <tickwork/model/state.h>

#include <memory>
#include <tuple>

// How a module that was added during a run is made again from a checkpoint.

namespace tickwork::detail {

/// The arguments of a constructor, as they were at the call. An argument that is a module is kept as a pointer.
class KeptArguments {
public:
    virtual ~KeptArguments() = default;
    virtual void save(StateWriter& out) const = 0;
    /// Makes the module. It may keep references to the arguments, so this object must outlive it.
    virtual std::unique_ptr<Module> construct() = 0;
};

struct Recipe {
    std::unique_ptr<KeptArguments> (*read)(StateReader& in);
};

template <class Argument>
concept ModuleArgument = ModulePointer < std::remove_reference_t<Argument>
* > ;
template <class Argument>
concept TextArgument = std::same_as < std::decay_t<Argument>,
const char* > || std::same_as<std::decay_t<Argument>, std::string_view>;

/// How an argument is kept, and handed to the constructor again.
template <class Argument>
struct ArgumentStorage {
    using Kept = std::conditional_t<TextArgument<Argument>, std::string, std::decay_t<Argument>>;
    static constexpr bool isPossible = (ModulePointer<Kept> || Encodable<Kept>)&&isCopyable<Kept>();
    static Kept keep(const auto& argument) {
        if constexpr (std::same_as<std::decay_t<Argument>, const char*>) {
            const char* text = argument;
            return text != nullptr ? text : "";
        } else {
            return Kept(argument);
        }
    }
    using Given = std::conditional_t<TextArgument<Argument>, std::decay_t<Argument>, const Kept&>;
    static Given give(const Kept& kept) {
        if constexpr (std::same_as<Given, const char*>)
            return kept.c_str();
        else
            return kept;
    }
};
template <ModuleArgument Argument>
struct ArgumentStorage<Argument> {
    using Kept = std::remove_reference_t<Argument>*;
    using Given = std::remove_reference_t<Argument>&;
    static constexpr bool isPossible = true;
    static Kept keep(Given argument) { return &argument; }
    static Given give(Kept kept) { return StateReader::require(kept != nullptr), *kept; }
};

/// True if copies of the arguments can make the module again. They cannot if the constructor may change an argument.
template <class T, class... Arguments>
concept Remakable = !hasUnlistedData<T>() && (ArgumentStorage<Arguments>::isPossible && ...) &&
                    std::is_constructible_v<T, typename ArgumentStorage<Arguments>::Given...>;

/// A checkpoint stores the mangled name of this class, and finds the Recipe by that.
template <class T, class... Arguments>
class ArgumentsFor final : public KeptArguments {
public:
    static std::unique_ptr<KeptArguments> keep(std::remove_reference_t<Arguments>&... arguments) {
        static_cast<void>(&typeEntry<ArgumentsFor, recipe>);
        return holding(Values{ArgumentStorage<Arguments>::keep(arguments)...});
    }

private:
    using Values = std::tuple<typename ArgumentStorage<Arguments>::Kept...>;

    explicit ArgumentsFor(Values&& values) : values_(std::move(values)) {}
    static std::unique_ptr<KeptArguments> holding(Values&& values) {
        return std::unique_ptr<KeptArguments>{new ArgumentsFor(std::move(values))};
    }
    static std::unique_ptr<KeptArguments> read(StateReader& in) {
        Values values;
        std::apply([&](auto&... each) { in.read(each...); }, values);
        return holding(std::move(values));
    }
    static constexpr Recipe recipe{read};

    void save(StateWriter& out) const override {
        std::apply([&](const auto&... each) { out.write(each...); }, values_);
    }
    std::unique_ptr<Module> construct() override {
        const auto make = [](const auto&... each) { return makeModule<T>(ArgumentStorage<Arguments>::give(each)...); };
        return std::apply(make, values_);
    }

    Values values_;
};

}  // namespace tickwork::detail
