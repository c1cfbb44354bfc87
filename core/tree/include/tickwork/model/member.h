#pragma once

#include <tickwork/extension/event.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <typeinfo>

namespace tickwork {

class Results;
class StateReader;
class StateWriter;

namespace detail {
class Members;
}  // namespace detail

enum class MemberKind : std::uint8_t {
    Input,
    Output,
    Query,
    Requestor,
    Collector,
    Timer,
    Parameter,
    Statistic,
    Signal,
    Other
};

/// A named member of a module: a port, a timer, a parameter or a statistic.
class Member : public detail::Part {
public:
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    virtual ~Member();

    MemberKind getKind() const { return kind_; }
    const std::string& getName() const { return *name_; }
    /// With the index, for an element of a port vector.
    virtual std::string getFullName() const { return *name_; }
    std::string getFullPath() const;
    /// The type of what it carries or holds, as C++ spells it: "Packet", "double", or "void" for a timer.
    virtual std::string getTypeName() const { return "void"; }

protected:
    /// `isElement` is for the elements of a port vector. The owner lists just the vector, to keep its list short.
    Member(Module* owner, std::string_view name, MemberKind kind, bool isElement = false);

    /// Called once, when the owner has been constructed and its parameters have their values.
    virtual void attach() {}
    /// For the end of a constructor: calls attach() if the member was made too late for the owner to call it.
    void attachIfLate();
    /// Called once, after the owner's finish(). If the run has failed, finish() is skipped and this is still called.
    virtual void writeResults(Results& /*results*/) {}
    /// These two save the member in a checkpoint and restore it. A member of the kind Other cannot be saved unless it
    /// overrides both. restoreState() is called when all modules have their TICKWORK_STATE back. It may be called both
    /// before and after reinitialize(), so it must replace the state and not add to it.
    virtual void saveState(StateWriter& out) const;
    virtual void restoreState(StateReader& /*in*/) {}
    /// Override it as `return sizeOf(*this);`. A save looks for a module's forgotten data in the bytes between its
    /// members, and has to pass over all that follow a member of unknown size, up to the next that is listed.
    virtual std::size_t getObjectSize() const { return 0; }
    template <class Self>
    static std::size_t sizeOf(const Self& self) {
        return typeid(self) == typeid(Self) ? sizeof(Self) : 0;
    }

private:
    friend class detail::Members;

    /// Visits this member or, for a vector, each of its elements.
    virtual void accept(const std::function<void(Member&)>& visit) { visit(*this); }
    /// The member that "name[index]" means, or that "name" means if the index is -1. Null if there is none.
    virtual Member* findElement(int index) { return index < 0 ? this : nullptr; }
    /// The size of a vector of ports, and otherwise -1.
    virtual int countElements() const { return -1; }
    virtual void resizeTo(int /*size*/) {}
    /// Called if the owner is destroyed first, which happens to a member that something else holds.
    virtual void outliveOwner() {}

    const std::string* name_;
    union {
        Member* previous_;     ///< The owner's members form a list, newest first,
        std::uint64_t place_;  ///< unless they are many, and so are in a MemberIndex.
    };
    MemberKind kind_;
    bool isElement_ : 1;
    bool ownsName_ : 1;
    bool isLate_ : 1;  ///< It was made after build(), so a restore does not make it again.
};

}  // namespace tickwork
