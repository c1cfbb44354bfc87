#include <tickwork/config/error.h>

#include "members.h"
#include "network.h"

#include <boost/container/small_vector.hpp>

#include <charconv>

namespace tickwork {

using detail::Members;

Member::Member(Module* owner, std::string_view name, MemberKind kind, bool isElement)
    : Part(owner),
      name_(detail::partitionOf(*owner).names->intern(name)),
      kind_(kind),
      isElement_(isElement),
      ownsName_(name_ == nullptr),
      isLate_(detail::networkOf(*owner).tree.isPastBuilding()) {
    const bool isParameter = kind == MemberKind::Parameter;
    if ((isParameter || kind == MemberKind::Statistic) && Members::find(*owner, name, kind) != nullptr) {
        throw Error(fmt::format("the module has two {} named '{}'", isParameter ? "parameters" : "statistics", name));
    }
    if (ownsName_) name_ = new std::string{name};
    if (!isElement) Members::add(*this);
}

Member::~Member() {
    if (!isElement_ && getOwner() != nullptr) Members::remove(*this);
    if (ownsName_) delete name_;
}

void Member::saveState(StateWriter& out) const {
    if (kind_ != MemberKind::Other) return;
    out.refuse(fmt::format("a {} cannot be saved, as it has no saveState()", detail::demangle(typeid(*this))));
}

std::string Member::getFullPath() const { return fmt::format("{}.{}", getOwner()->getFullPath(), getFullName()); }

void Member::attachIfLate() {
    if (detail::phaseOf(*getOwner()) != detail::ModulePhase::Constructing) attach();
}

Member* Event::getMember() const {
    return isStop() || kind_->getName != nullptr ? nullptr : static_cast<Member*>(target_);
}

std::string Event::getName() const {
    if (const Member* member = getMember()) return member->getFullName();
    return isStop() ? "stop" : kind_->getName(detail::KernelEvent::of(*this));
}

namespace detail {

std::pair<std::string_view, int> splitFullName(std::string_view fullName) {
    const std::size_t bracket = fullName.rfind('[');
    if (bracket == std::string_view::npos) return {fullName, -1};
    int index = -1;
    const char* rest = std::from_chars(fullName.begin() + bracket + 1, fullName.end(), index).ptr;
    if (index < 0 || std::string_view{rest, fullName.end()} != "]") return {fullName, -1};
    return {fullName.substr(0, bracket), index};
}

std::string joinFullName(std::string_view name, int index) {
    std::string fullName{name};
    if (index >= 0) fullName.append(1, '[').append(fmt::format_int{index}.c_str()).append(1, ']');
    return fullName;
}

MemberIndex* Members::findIndex(const Module& module) {
    const ModuleExtras* extras = findExtras(module);
    return extras != nullptr ? extras->memberIndex.get() : nullptr;
}

void Members::add(Member& member) {
    Module& module = *member.getOwner();
    if (MemberIndex* memberIndex = findIndex(module)) {
        member.place_ = memberIndex->nextPlace++;
        memberIndex->byPlace.emplace(member.place_, &member);
        memberIndex->byName.emplace(std::pair{std::string_view{member.getName()}, member.place_}, &member);
        return;
    }
    member.previous_ = std::exchange(nodeOf(module).newestMember, &member);

    constexpr std::size_t longestList = 48;
    boost::container::small_vector<Member*, longestList + 1> listed;
    for (Member* each = &member; each != nullptr; each = each->previous_) listed.push_back(each);
    if (listed.size() <= longestList) return;
    extrasOf(module).memberIndex = std::make_unique<MemberIndex>();
    nodeOf(module).newestMember = nullptr;
    std::for_each(listed.rbegin(), listed.rend(), [](Member* each) { add(*each); });
}

void Members::remove(Member& member) {
    const Module& owner = *member.getOwner();
    const bool hasState = member.kind_ == MemberKind::Statistic || member.kind_ == MemberKind::Parameter;
    if (hasState && !member.isLate_ && phaseOf(owner) >= ModulePhase::Built &&
        phaseOf(owner) < ModulePhase::Finishing && networkOf(owner).tree.isPastBuilding()) {
        extensionOf<ModuleHistory>(owner).lostMember = member.getName();
    }
    if (MemberIndex* memberIndex = findIndex(*member.getOwner())) {
        memberIndex->byPlace.erase(member.place_);
        memberIndex->byName.erase({member.getName(), member.place_});
        return;
    }
    Member** place = &nodeOf(owner).newestMember;
    while (*place != &member) place = &(*place)->previous_;
    *place = member.previous_;
}

void Members::forEach(const Module& module, const std::function<void(Member&)>& visit) {
    forEachDeclared(module, [&visit](Member& member) { member.accept(visit); });
}

void Members::forEachDeclared(const Module& module, const std::function<void(Member&)>& visit) {
    boost::container::small_vector<Member*, 16> newestFirst;
    for (Member* member = nodeOf(module).newestMember; member != nullptr; member = member->previous_) {
        newestFirst.push_back(member);
    }
    if (const MemberIndex* memberIndex = findIndex(module)) {
        std::for_each(memberIndex->byPlace.rbegin(), memberIndex->byPlace.rend(),
                      [&](const auto& entry) { newestFirst.push_back(entry.second); });
    }
    std::for_each(newestFirst.rbegin(), newestFirst.rend(), [&visit](Member* member) { visit(*member); });
}

Member* Members::find(const Module& module, std::string_view name, const std::function<bool(Member&)>& fits) {
    for (Member* member = nodeOf(module).newestMember; member != nullptr; member = member->previous_) {
        if (member->getName() == name && fits(*member)) return member;
    }
    if (const MemberIndex* memberIndex = findIndex(module)) {
        auto entry = std::make_reverse_iterator(memberIndex->byName.lower_bound({name, UINT64_MAX}));
        for (; entry != memberIndex->byName.rend() && entry->first.first == name; ++entry) {
            if (fits(*entry->second)) return entry->second;
        }
    }
    return nullptr;
}

Member* Members::find(const Module& module, std::string_view name, MemberKind kind) {
    return find(module, name, [kind](Member& member) { return member.getKind() == kind; });
}

Member* Members::findByFullName(const Module& module, std::string_view fullName, bool (*fits)(Member*)) {
    // A name may itself end in an index, as that of a statistic does that is made in a loop.
    for (const auto& [name, index] : {std::pair{fullName, -1}, splitFullName(fullName)}) {
        Member* element = nullptr;
        const auto hasElement = [&element, fits, wanted = index](Member& member) {
            element = member.findElement(wanted);
            return element != nullptr && fits(element);
        };
        if (find(module, name, hasElement) != nullptr) return element;
    }
    return nullptr;
}

void Members::abandon(Module& module) {
    while (nodeOf(module).newestMember != nullptr ||
           (findIndex(module) != nullptr && !findIndex(module)->byPlace.empty())) {
        Member& member = nodeOf(module).newestMember != nullptr ? *nodeOf(module).newestMember
                                                                : *findIndex(module)->byPlace.begin()->second;
        member.outliveOwner();
        remove(member);
        member.owner_ = nullptr;
    }
}

}  // namespace detail
}  // namespace tickwork
