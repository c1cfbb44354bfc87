#pragma once

#include <tickwork/extension/state_stream.h>

// Writes and reads the state of a module. That consists of fields, and of links: values such as a Ref, which have a
// meaning only within one simulation.

namespace tickwork::detail {

struct StateAccess {
    /// A pointer to an inherited member has the base in its type.
    template <class Owner>
    static Owner* ownerOf(void (Owner::*)());
    template <class T>
    static auto findOwner(int) -> decltype(ownerOf(&T::tickworkStateOwner));
    template <class T>
    static Module* findOwner(...);

    template <class T>
    static constexpr const char* names = T::tickworkStateNames;
    static auto apply(auto& module, auto&& function) { return module.tickworkState(function); }
    static auto applyToTransient(auto& module, auto&& function) {
        if constexpr (requires { module.tickworkTransient(function); })
            return module.tickworkTransient(function);
        else
            return function();
    }

    template <class T>
    static auto save(const T& link, StateWriter& out) -> decltype(link.saveLink(out)) {
        link.saveLink(out);
    }
    static void restore(auto& link, StateReader& in) { link.restoreLink(in); }
};

template <class T>
concept StateLink = requires(const T& link, StateWriter& out) {
    StateAccess::save(link, out);
};
template <class T>
concept ModulePointer = std::is_pointer_v<T> && std::is_convertible_v<T, const Module*>;

template <class T, class = HeldTypes<T>>
inline constexpr bool isState = false;
/// False for a container that is ordered by addresses, as a restore could not bring its order back.
template <class T>
constexpr bool hasStableKeys() {
    if constexpr (requires { typename T::key_type; })
        return isField<typename T::key_type>;
    else
        return !Adaptor<T> || !requires { typename T::value_compare; };
}
template <class T, class... Parts>
inline constexpr bool isState<T, Types<Parts...>> = isField<T> || StateLink<T> || ModulePointer<T> ||
                                                    (sizeof...(Parts) > 0 && hasStableKeys<T>() &&
                                                     (isState<Parts> && ...));

/// Reads a pointer, which may be null. A module of another class means that the file is damaged.
template <class T>
T* readModuleAs(StateReader& in) {
    Module* module = in.readModule();
    T* typed = dynamic_cast<T*>(module);
    StateReader::require((typed == nullptr) == (module == nullptr));
    return typed;
}

template <class T>
void writeState(StateWriter& out, T& value) {
    static_assert(isState<T>,
                  "TICKWORK_STATE takes fields (see TICKWORK_FIELDS), Refs and pointers to modules, EventKeys, and "
                  "standard containers with those as their values; the kernel itself saves ports, timers, parameters, "
                  "statistics and stores");
    if constexpr (isField<T>) {
        encode(out.bytes, value);
    } else if constexpr (StateLink<T>) {
        StateAccess::save(value, out);
    } else if constexpr (ModulePointer<T>) {
        out.writeModule(value);
    } else if constexpr (isState<T>) {
        if constexpr (kindOf<T> >= FieldKind::List) out.writeCount(countOf(unwrap(value)));
        if constexpr (Unordered<T>) writeLayout(out.bytes, value);
        forEachPart(unwrap(value), [&](auto& part) { return writeState(out, part), true; });
    }
}

template <class T>
void readState(StateReader& in, T& value) {
    const auto fill = [&](auto& part) { return readState(in, part), true; };
    if constexpr (PlainValue<T> && !OfKind<T, FieldKind::Bool>) {
        takeBytes(in.bytes, &value, sizeof value);
    } else if constexpr (isField<T>) {
        decode(in.bytes, value);
    } else if constexpr (StateLink<T>) {
        StateAccess::restore(value, in);
    } else if constexpr (ModulePointer<T>) {
        value = readModuleAs<std::remove_pointer_t<T>>(in);
    } else if constexpr (isState<T> && kindOf<T> < FieldKind::List) {
        forEachPart(value, fill);
    } else if constexpr (isState<T> && Unordered<T>) {
        const std::size_t count = in.readLength();
        rebuildInOrder(value, TableLayout::read(in.bytes), count, fill, HeldTypes<T>{});
    } else if constexpr (isState<T>) {
        rebuild(unwrap(value), Collection<T> ? in.readLength() : in.readCount(), fill, HeldTypes<T>{});
    }
}

/// Describes a type, as in "{created: time, id: long}". Types whose bytes mean different things get different texts.
std::string describeLayout(const Shape& shape);

template <class T>
std::string describeState() {
    if constexpr (isField<T>)
        return describeLayout(shapeOf<T>);
    else
        return demangle(typeid(T));
}

/// "none" for null.
std::string printModulePath(const Module* module);

/// The value as text for a person. A module is given by its path, and a long value is cut short.
template <class T>
std::string printState(T& value) {
    constexpr std::size_t longest = 2000;
    if constexpr (isField<T>) {
        return toText(value, longest);
    } else if constexpr (ModulePointer<T>) {
        return printModulePath(value);
    } else if constexpr (StateLink<T> && requires { printModulePath(value.get()); }) {
        return printModulePath(value.get());
    } else if constexpr (StateLink<T> || !isState<T>) {
        return demangle(typeid(T));
    } else {
        std::string text;
        forEachPart(unwrap(value), [&](auto& part) {
            text += (text.empty() ? "" : ", ") + printState(part);
            return text.size() <= longest;
        });
        return '[' + text + (text.size() <= longest ? "]" : "...");
    }
}

}  // namespace tickwork::detail

namespace tickwork {

/// A type that TICKWORK_STATE and StateWriter::write accept.
template <class T>
concept Savable = detail::isState<T>;

}  // namespace tickwork
