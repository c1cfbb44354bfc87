#include <tickwork/config/error.h>
#include <tickwork/model/module.h>

#include "catalogue.h"
#include "network.h"

namespace tickwork {

Member::Member(Module* owner, std::string_view name, MemberKind kind, bool isElement)
    : Part(owner),
      name_(&owner->getPartition().getCatalogue().internName(name)),
      previous_(owner->newestMember_),
      kind_(kind),
      isElement_(isElement) {
    const bool isParameter = kind == MemberKind::Parameter;
    if ((isParameter || kind == MemberKind::Statistic) && detail::Network::findMember(*owner, kind, name) != nullptr) {
        throw Error(fmt::format("the module has two {} named '{}'", isParameter ? "parameters" : "statistics", name));
    }
    if (!isElement) owner->newestMember_ = this;
}

Member::~Member() {
    if (isElement_) return;
    Member** place = &getOwner()->newestMember_;
    while (*place != nullptr && *place != this) place = &(*place)->previous_;
    if (*place == this) *place = previous_;
}

std::string Member::getFullPath() const { return fmt::format("{}.{}", getOwner()->getFullPath(), getFullName()); }

const Member* detail::Network::findMember(const Module& module, MemberKind kind, std::string_view name) {
    const Member* member = module.newestMember_;
    while (member != nullptr && (member->kind_ != kind || member->getName() != name)) member = member->previous_;
    return member;
}

void Member::attachIfLate() {
    if (!detail::Network::isUnderConstruction(*getOwner())) attach();
}

}  // namespace tickwork
