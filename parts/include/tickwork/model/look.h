#pragma once

#include <tickwork/model/member.h>

#include <functional>
#include <string>

namespace tickwork {

/// How `--view` and `--animate` draw a module.
///
///     tw::Look look_{this, {.color = [this] { return isBusy_ ? "orange" : "green"; }}};
///
/// The functions are called between two events, and only while somebody looks. So they must change nothing and draw no
/// random number. A Look has no state, and needs no place in TICKWORK_STATE.
class Look final : public Member {
public:
    /// In any unit, but the same for all children of a module. `y` points up.
    struct Point {
        double x = 0;
        double y = 0;
    };
    /// Each may be left out.
    struct Traits {
        /// A module without a position, a colour or a reach of its own takes that of its only child that has one. So a
        /// node stands where its mobility says.
        std::function<Point()> position = {};
        std::function<std::string()> color = {};  ///< As in CSS: "tomato", "#0072b2". Empty is none.
        std::function<std::string()> label = {};  ///< Takes the place of the module's str().
        /// The radius of a circle around the position, such as the range of a frame that is being sent. 0 is none.
        std::function<double()> reach = {};
    };

    Look(Module* owner, Traits traits) : Member(owner, "look", MemberKind::Other), traits_(std::move(traits)) {}

    const Traits& getTraits() const { return traits_; }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void saveState(StateWriter& /*out*/) const override {}

    Traits traits_;
};

}  // namespace tickwork
