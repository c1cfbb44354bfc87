#pragma once

#include <string_view>
#include <typeinfo>

namespace tickwork::detail {

/// Makes something about a type known from the start of the program, so that a checkpoint can ask for it by name.
class TypeEntry {
public:
    TypeEntry(const std::type_info& type, const void* content);
    TypeEntry(const TypeEntry&) = delete;
    TypeEntry& operator=(const TypeEntry&) = delete;
    ~TypeEntry();

    /// Null if there is none.
    static const void* find(const std::type_info& type);
    /// By the type's mangled name. Also null if several unnamed namespaces have a type of that name.
    static const void* find(std::string_view name);

private:
    const std::type_info& type_;
    const void* content_;
};

/// Naming it in any function makes it exist.
template <class Key, const auto& content>
inline const TypeEntry typeEntry{typeid(Key), &content};

}  // namespace tickwork::detail
