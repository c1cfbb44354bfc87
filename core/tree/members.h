#pragma once

#include <tickwork/model/module.h>

#include <map>
#include <unordered_set>

namespace tickwork::detail {

/// With std::equal_to<>, lets a table of strings be searched for a view.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

/// Keeps one copy of each member's name, which all instances of a module class share.
class NameTable {
public:
    /// Null once the table is full. A model with that many names makes them up as it runs, and they would pile up.
    const std::string* intern(std::string_view name) {
        constexpr std::size_t mostNames = 16384;
        if (const auto found = names_.find(name); found != names_.end()) return &*found;
        return names_.size() < mostNames ? &*names_.emplace(name).first : nullptr;
    }

private:
    std::unordered_set<std::string, TextHash, std::equal_to<>> names_;
};

/// The members of a module that has too many for a plain list.
struct MemberIndex {
    std::map<std::uint64_t, Member*> byPlace;
    std::map<std::pair<std::string_view, std::uint64_t>, Member*> byName;
    std::uint64_t nextPlace = 0;
};

/// Adds members to their modules, removes them and finds them.
class Members {
public:
    static void add(Member& member);
    static void remove(Member& member);
    /// In declaration order. The visitor may add members, but not remove any.
    static void forEach(const Module& module, const std::function<void(Member&)>& visit);
    /// The same, but visits a port vector itself and not its elements.
    static void forEachDeclared(const Module& module, const std::function<void(Member&)>& visit);
    /// The newest member of that name that `fits`, or null. A vector counts as one member.
    static Member* find(const Module& module, std::string_view name, const std::function<bool(Member&)>& fits);
    static Member* find(const Module& module, std::string_view name, MemberKind kind);
    /// Also takes the name of an element.
    static Member* findByFullName(const Module& module, std::string_view fullName, bool (*fits)(Member*));
    /// Detaches the members that outlive the module.
    static void abandon(Module& module);

    // These call the private and protected functions of a member.
    static void attach(Member& member) { member.attach(); }
    static void writeResults(Member& member, Results& results) { member.writeResults(results); }
    static void save(const Member& member, StateWriter& out) { member.saveState(out); }
    static void restore(Member& member, StateReader& in) { member.restoreState(in); }
    static std::size_t getObjectSize(const Member& member) { return member.getObjectSize(); }
    static bool isLate(const Member& member) { return member.isLate_; }
    static int countElements(const Member& member) { return member.countElements(); }
    static void resize(Member& vector, int size) { vector.resizeTo(size); }
    static Member& getElement(Member& vector, int index) { return *vector.findElement(index); }

private:
    static MemberIndex* findIndex(const Module& module);
};

/// "host[2]" gives "host" and 2, and "host" gives itself and -1. A malformed index counts as part of the name.
std::pair<std::string_view, int> splitFullName(std::string_view fullName);
std::string joinFullName(std::string_view name, int index);

}  // namespace tickwork::detail
