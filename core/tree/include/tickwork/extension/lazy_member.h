#pragma once

#include <tickwork/model/member.h>

namespace tickwork {

namespace detail {
class ModuleTree;
}

/// A member whose value moves on between events, and is worked out only when it is needed. It has to catch up before
/// a parameter changes, and to plan its next event once a handler has made all its changes.
class LazyMember : public Member {
public:
    ~LazyMember() override { withdrawRequest(); }

protected:
    LazyMember(Module* owner, std::string_view name);

    /// Has plan() called once, when the current handler returns. That takes no event.
    void requestPlan();
    /// Also called, unasked, when the owner has been initialised or restored.
    virtual void plan() = 0;
    /// A parameter of the owner is about to change, or one of a module around it in a network that is not
    /// parallel-safe. After a restore with another value, the parameter has that value already.
    virtual void beforeParameterChange() = 0;

private:
    friend class detail::ModuleTree;

    void outliveOwner() override { withdrawRequest(); }
    void withdrawRequest();

    bool isRequested_ = false;
};

}  // namespace tickwork
