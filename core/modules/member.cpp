#include <tickwork/config/error.h>
#include <tickwork/core/module.h>

#include "modules/catalogue.h"
#include "modules/network.h"

namespace tickwork {

Member::Member(Module* owner, std::string_view name, MemberKind kind)
    : Part(owner),
      name_(&owner->getPartition().getCatalogue().internName(name)),
      previous_(owner->newestMember_),
      kind_(kind) {
    if (kind == MemberKind::Parameter || kind == MemberKind::Statistic) {
        for (const Member* other = previous_; other != nullptr; other = other->previous_) {
            if (other->kind_ != kind || other->getName() != name) continue;
            throw Error(fmt::format("the module has two {} named '{}'",
                                    kind == MemberKind::Parameter ? "parameters" : "statistics", name));
        }
    }
    owner->newestMember_ = this;
}

Member::~Member() {
    Member** place = &getOwner()->newestMember_;
    while (*place != nullptr && *place != this) place = &(*place)->previous_;
    if (*place == this) *place = previous_;
}

std::string Member::getFullPath() const { return fmt::format("{}.{}", getOwner()->getFullPath(), getFullName()); }

void Member::attachIfLate() {
    if (!detail::Network::isUnderConstruction(*getOwner())) attach();
}

}  // namespace tickwork
