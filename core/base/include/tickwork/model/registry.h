#pragma once

#include <tickwork/detail/type_entry.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <variant>
#include <vector>

namespace tickwork {

class FutureEventSet;
class Module;
class Scheduler;

namespace detail {

/// Constructs a T, and notes which virtual functions it overrides. This avoids unique_ptr<T>, as each instantiation of
/// unique_ptr takes long to compile.
template <class T, class... Arguments>
std::unique_ptr<Module> makeModule(Arguments&&... arguments);

}  // namespace detail

/// Makes a class available by name for as long as it exists. TICKWORK_REGISTER_CLASS defines one.
class ClassRegistration {
public:
    template <class Base>
    using Factory = std::unique_ptr<Base> (*)();
    using AnyFactory = std::variant<Factory<Module>, Factory<Scheduler>, Factory<FutureEventSet>>;

    template <class T>
    explicit ClassRegistration(std::type_identity<T> /*type*/) : ClassRegistration(typeid(T), factoryFor<T>()) {}

    /// Finds a class by its qualified name, with `::` or dots, or by its last part where that is unique. Anything else
    /// is an Error that gives the nearest names. `Base` is Module, Scheduler or FutureEventSet.
    template <class Base>
    static const ClassRegistration& find(std::string_view name) {
        return find(name, AnyFactory{Factory<Base>{}}.index());
    }
    /// The qualified names, sorted.
    template <class Base>
    static std::vector<std::string> listNames() {
        return listNames(AnyFactory{Factory<Base>{}}.index());
    }

    /// Throws if two libraries, or one and the program, register classes of one name. The dynamic linker would use the
    /// code of the first for both.
    static void requireOneLibraryEach();

    const std::string& getName() const { return name_; }
    template <class Base>
    std::unique_ptr<Base> create() const {
        return std::get<Factory<Base>>(factory_)();
    }

private:
    ClassRegistration(const std::type_info& type, AnyFactory factory);
    static const ClassRegistration& find(std::string_view name, std::size_t family);
    static std::vector<std::string> listNames(std::size_t family);

    template <class T>
    static AnyFactory factoryFor() {
        using Base = std::conditional_t<std::is_base_of_v<Module, T>, Module,
                                        std::conditional_t<std::is_base_of_v<Scheduler, T>, Scheduler, FutureEventSet>>;
        static_assert(std::is_convertible_v<T*, Base*>,
                      "a registered class derives publicly from Module, Scheduler or FutureEventSet");
        static_assert(std::is_default_constructible_v<T>,
                      "a registered class has a public default constructor, and overrides every pure virtual function");
        return Factory<Base>{[]() -> std::unique_ptr<Base> {
            if constexpr (std::is_same_v<Base, Module>) {
                return detail::makeModule<T>();
            } else {
                return std::make_unique<T>();
            }
        }};
    }

    std::string name_;
    AnyFactory factory_;
    bool isInUnnamedNamespace_;
    detail::TypeEntry entry_;
};

namespace detail {

/// A class name without its namespaces and template arguments.
std::string_view getLastNamePart(std::string_view qualifiedName);

}  // namespace detail
}  // namespace tickwork

#define TICKWORK_DETAIL_JOIN(a, b) a##b
#define TICKWORK_DETAIL_NUMBERED(number) TICKWORK_DETAIL_JOIN(tickworkRegistration, number)
// __LINE__ would not do, as a unity build joins files. A recent Clang with -Wpedantic warns of __COUNTER__.
#ifdef __clang__
// clang-format off
#define TICKWORK_DETAIL_UNIQUE                                                          \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wpedantic\"") \
    TICKWORK_DETAIL_NUMBERED(__COUNTER__) _Pragma("clang diagnostic pop")
// clang-format on
#else
#define TICKWORK_DETAIL_UNIQUE TICKWORK_DETAIL_NUMBERED(__COUNTER__)
#endif

/// At namespace scope: lets ini files name a module, scheduler or event set class.
///
/// The name is the qualified one, with `::` or dots, or its last part where that is unique. A network's path is that
/// last part.
#define TICKWORK_REGISTER_CLASS(...)                                    \
    static const ::tickwork::ClassRegistration TICKWORK_DETAIL_UNIQUE { \
        ::std::type_identity<__VA_ARGS__> {}                            \
    }
