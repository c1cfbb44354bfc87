#pragma once

#include <tickwork/detail/state_coding.h>
#include <tickwork/detail/type_entry.h>

#include <cstddef>
#include <vector>

/// Lists the data members that a module class adds and that change during a run, for checkpoints. It may stand in a
/// private section, and may be empty. A base class lists its own.
///
/// It takes what TICKWORK_FIELDS takes, and also an Rng, a Ref or pointer to a module, a ModuleVector, an EventKey, and
/// standard containers of those. A hash table comes back in the same order, and an object that several std::shared_ptr
/// share stays one object.
#define TICKWORK_STATE(...)                                                      \
    friend struct ::tickwork::detail::StateAccess;                               \
    static constexpr const char* tickworkStateNames = #__VA_ARGS__;              \
    [[gnu::used]] void tickworkStateOwner() { ::tickwork::registerState(this); } \
    auto tickworkState(auto&& tickworkVisitor) { return tickworkVisitor(__VA_ARGS__); }

/// Beside TICKWORK_STATE, lists the data members that change and that checkpoints leave out on purpose: a scratch
/// buffer, an open file, or what reinitialize() makes again. They may be of any type.
#define TICKWORK_TRANSIENT(...) \
    auto tickworkTransient(auto&& tickworkVisitor) { return tickworkVisitor(__VA_ARGS__); }

namespace tickwork::detail {

template <class T>
struct AfterMember {
    [[no_unique_address]] T object;
    char next;
};
template <class T>
struct AfterBase : T {
    char next;
};

/// The size of T without the padding at its end, in which a derived class may keep data.
template <class T>
constexpr std::size_t measureData() {
    using Probe = std::conditional_t<std::is_abstract_v<T> || !std::is_destructible_v<T>, AfterBase<T>, AfterMember<T>>;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
    return offsetof(Probe, next);
#pragma GCC diagnostic pop
}

/// True if the class has more data than the nearest one with a TICKWORK_STATE.
template <class T>
constexpr bool hasUnlistedData() {
    using Owner = std::remove_pointer_t<decltype(StateAccess::findOwner<T>(0))>;
    if constexpr (std::same_as<T, Owner>)
        return false;
    else if constexpr (sizeof(T) > sizeof(Owner))
        return true;
    else
        return measureData<T>() > measureData<Owner>();
}

template <class T>
constexpr const Shape* findShape() {
    if constexpr (isField<T>) return &shapeOf<T>;
    return nullptr;
}

/// Some bytes of a module, counted from the start of the whole object.
struct ByteRange {
    std::size_t start;
    std::size_t end;
};

template <class T>
ByteRange findBytes(const auto& module, const T& member) {
    const std::size_t start = reinterpret_cast<std::uintptr_t>(std::addressof(member)) -
                              reinterpret_cast<std::uintptr_t>(dynamic_cast<const void*>(&module));
    return {start, start + sizeof member};
}

/// What the TICKWORK_STATE of one class lists.
struct StateClass {
    struct Field {
        std::string layout;
        ByteRange bytes;
        const Shape* shape;  ///< Null if it refers to modules or events.
    };

    const char* names;
    std::size_t dataSize;
    std::vector<Field> (*describe)(Module& module);
    std::vector<ByteRange> (*findTransient)(Module& module);
    void (*save)(Module& module, StateWriter& out);
    void (*restore)(Module& module, StateReader& in);
    std::vector<std::string> (*print)(Module& module);
};

template <class T>
inline constexpr StateClass stateClassOf{
    StateAccess::names<T>,
    measureData<T>(),
    [](Module& module) {
        T& typed = dynamic_cast<T&>(module);
        return StateAccess::apply(typed, [&]<class... Each>(Each&... each) {
            return std::vector<StateClass::Field>{
                {describeState<Each>(), findBytes(typed, each), findShape<Each>()}...};
        });
    },
    [](Module& module) {
        T& typed = dynamic_cast<T&>(module);
        return StateAccess::applyToTransient(
            typed, [&](const auto&... each) { return std::vector<ByteRange>{findBytes(typed, each)...}; });
    },
    [](Module& module, StateWriter& out) {
        StateAccess::apply(dynamic_cast<T&>(module), [&](auto&... each) { out.write(each...); });
    },
    [](Module& module, StateReader& in) {
        StateAccess::apply(dynamic_cast<T&>(module), [&](auto&... each) { in.read(each...); });
    },
    [](Module& module) {
        return StateAccess::apply(dynamic_cast<T&>(module),
                                  [](auto&... each) { return std::vector<std::string>{printState(each)...}; });
    }};

}  // namespace tickwork::detail

namespace tickwork {

/// TICKWORK_STATE calls this. A library can instantiate it for a class of its own, and declare it `extern` in the
/// header, so that models need not compile the saving of that class.
template <class T>
void registerState(T* /*module*/) {
    static_assert(std::is_convertible_v<T*, Module*>,
                  "TICKWORK_STATE is for modules; other classes have TICKWORK_FIELDS");
    static_cast<void>(&detail::typeEntry<T, detail::stateClassOf<T>>);
}

}  // namespace tickwork
