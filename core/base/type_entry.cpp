#include <tickwork/detail/type_entry.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace tickwork::detail {
namespace {

struct TypeRegistry {
    static TypeRegistry& get() {
        static TypeRegistry registry;
        return registry;
    }

    std::mutex mutex;  ///< A library may be loaded while another thread runs a simulation.
    std::multimap<std::string_view, const TypeEntry*> byName;
};

}  // namespace

TypeEntry::TypeEntry(const std::type_info& type, const std::type_info& contentType, const void* content)
    : type_(type), contentType_(contentType), content_(content) {
    const std::lock_guard lock{TypeRegistry::get().mutex};
    TypeRegistry::get().byName.emplace(type.name(), this);
}

TypeEntry::~TypeEntry() {
    const std::lock_guard lock{TypeRegistry::get().mutex};
    auto& all = TypeRegistry::get().byName;
    all.erase(
        std::find_if(all.lower_bound(type_.name()), all.end(), [this](auto& each) { return each.second == this; }));
}

std::vector<const void*> TypeEntry::list(const std::type_info& contentType) {
    const std::lock_guard lock{TypeRegistry::get().mutex};
    std::vector<const void*> contents;
    for (const auto& [name, entry] : TypeRegistry::get().byName) {
        if (entry->contentType_ == contentType) contents.push_back(entry->content_);
    }
    return contents;
}

std::vector<const TypeEntry*> TypeEntry::listNamed(std::string_view name, const std::type_info& contentType) {
    const std::lock_guard lock{TypeRegistry::get().mutex};
    std::vector<const TypeEntry*> entries;
    for (auto [each, end] = TypeRegistry::get().byName.equal_range(name); each != end; ++each) {
        if (each->second->contentType_ == contentType) entries.push_back(each->second);
    }
    return entries;
}

const void* TypeEntry::find(const std::type_info& type, const std::type_info& contentType) {
    // Clang compares the types of unnamed namespaces by name, so only the address of the type_info tells them apart.
    for (const TypeEntry* entry : listNamed(type.name(), contentType)) {
        if (&entry->type_ == &type) return entry->content_;
    }
    return isInUnnamedNamespace(type.name()) ? nullptr : find(type.name(), contentType);
}

const void* TypeEntry::find(std::string_view name, const std::type_info& contentType) {
    const std::vector<const TypeEntry*> entries = listNamed(name, contentType);
    return entries.empty() || (entries.size() > 1 && isInUnnamedNamespace(name)) ? nullptr : entries.front()->content_;
}

}  // namespace tickwork::detail
