#pragma once

// What the tests of the kernel have in common, names included.

#include "support/errors.h"
#include "support/script.h"

// NOLINTBEGIN(google-global-names-in-headers, misc-unused-using-decls, google-build-using-namespace)
namespace tw = tickwork;
using namespace std::chrono_literals;
using support::errorOf;
using support::ini;
using support::mentions;
using support::Script;
using support::Stage;
using support::Trace;
using testing::ElementsAre;
using testing::IsEmpty;
// NOLINTEND(google-global-names-in-headers, misc-unused-using-decls, google-build-using-namespace)

namespace support {

/// A fixture with a Stage at hand.
class StageTest : public testing::Test, public Stage {
protected:
    /// The error that ends the run if a handler does this at one second.
    std::string errorInHandler(std::function<void()> action) {
        script.at(1s, std::move(action));
        return errorOf([this] { sim.run(); });
    }
};

/// A module that keeps the messages that it gets.
template <class T>
struct Keeper : tw::Module {
    void keep(T message) { got.push_back(std::move(message)); }
    tw::Input<T> in{this, "in", &Keeper::keep};
    tw::Output<T> out{this, "out"};
    std::vector<T> got;
};

}  // namespace support
