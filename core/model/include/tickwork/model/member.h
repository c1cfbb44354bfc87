#pragma once

#include <tickwork/extension/event.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tickwork {

class Results;

namespace detail {
class Network;
}

enum class MemberKind : std::uint8_t { Input, Output, Query, Requestor, Collector, Parameter, Statistic, Other };

/// A named member of a module: a port, a parameter or a statistic.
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

protected:
    /// The owner reaches an element of a vector through that vector, so its own list of members stays short.
    Member(Module* owner, std::string_view name, MemberKind kind, bool isElement = false);

    /// Called once, when the owner has been constructed and its parameters have their values.
    virtual void attach() {}
    /// For the end of a constructor: calls attach() if the member was made too late for the owner to call it.
    void attachIfLate();
    /// Called once: after the owner's finish(), or in place of it if the run failed.
    virtual void writeResults(Results& /*results*/) {}

private:
    friend class Module;
    friend class detail::Network;

    /// A vector shows its elements in place of itself.
    virtual void accept(const std::function<void(Member&)>& visit) { visit(*this); }

    const std::string* name_;
    Member* previous_;  ///< The owner's members form a list, newest first.
    MemberKind kind_;
    bool isElement_;
};

}  // namespace tickwork
