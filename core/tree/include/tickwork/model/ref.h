#pragma once

#include <tickwork/detail/state_coding.h>

#include <concepts>
#include <memory>
#include <typeinfo>

namespace tickwork {

class Module;

namespace detail {

/// Gives a flag that is true until the module is deleted.
std::shared_ptr<const bool> getAliveFlag(const Module& module);
[[noreturn]] void throwEmptyRef(const std::type_info& type);

}  // namespace detail

/// Refers to a module, and becomes empty when that is deleted.
template <class T>
class Ref {
public:
    Ref() = default;
    Ref(T& module)  // NOLINT(google-explicit-constructor)
        : module_(&module), isAlive_(detail::getAliveFlag(module)) {}
    Ref(T* module) : Ref(module != nullptr ? Ref{*module} : Ref{}) {}  // NOLINT(google-explicit-constructor)
    template <std::derived_from<T> Derived>
    Ref(const Ref<Derived>& other) : Ref(other.get()) {}  // NOLINT(google-explicit-constructor)

    void reset() { *this = {}; }
    friend bool operator==(const Ref& a, const Ref& b) { return a.get() == b.get(); }

    /// Null if empty.
    T* get() const { return isAlive_ && *isAlive_ ? module_ : nullptr; }
    explicit operator bool() const { return get() != nullptr; }
    /// Using an empty Ref is an error.
    T& operator*() const { return *operator->(); }
    T* operator->() const {
        if (get() == nullptr) detail::throwEmptyRef(typeid(T));
        return module_;
    }

private:
    friend struct detail::StateAccess;

    void saveLink(StateWriter& out) const { out.writeModule(get()); }
    void restoreLink(StateReader& in) { *this = Ref{detail::readModuleAs<T>(in)}; }

    T* module_ = nullptr;
    std::shared_ptr<const bool> isAlive_;
};

}  // namespace tickwork
