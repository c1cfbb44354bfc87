#pragma once

#include <string_view>
#include <typeinfo>
#include <vector>

namespace tickwork::detail {

/// An entry in the process's one registry of types. For as long as it exists, it says something about a type: how to
/// construct it, say, or how to save its state. A type may have an entry for each class of content. Thread-safe.
class TypeEntry {
public:
    /// The content must outlive the entry.
    template <class Content>
    TypeEntry(const std::type_info& type, const Content& content) : TypeEntry(type, typeid(Content), &content) {}
    TypeEntry(const TypeEntry&) = delete;
    TypeEntry& operator=(const TypeEntry&) = delete;
    ~TypeEntry();

    /// Takes a type_info or a mangled name. Null if there is no such entry, or if several unnamed namespaces have a
    /// type of that name.
    template <class Content>
    static const Content* find(const auto& type) {
        return static_cast<const Content*>(find(type, typeid(Content)));
    }
    /// The contents of that class, for all types, in the order of their mangled names.
    static std::vector<const void*> list(const std::type_info& contentType);
    static bool isInUnnamedNamespace(std::string_view mangledName) {
        return mangledName.find("_GLOBAL__N_") != std::string_view::npos;
    }

private:
    TypeEntry(const std::type_info& type, const std::type_info& contentType, const void* content);
    static const void* find(const std::type_info& type, const std::type_info& contentType);
    static const void* find(std::string_view name, const std::type_info& contentType);
    static std::vector<const TypeEntry*> listNamed(std::string_view name, const std::type_info& contentType);

    const std::type_info& type_;
    const std::type_info& contentType_;
    const void* content_;
};

/// Any function that names this variable makes the entry exist from the start of the program.
template <class Key, const auto& content>
inline const TypeEntry typeEntry{typeid(Key), content};

}  // namespace tickwork::detail
