#pragma once

#include <tickwork/model/time.h>

namespace tickwork {

/// A base for a module that schedules directly to other modules' inputs, as a radio does. A parallel run asks it for
/// its least delay, so that the user need not set `parsim-lookahead`.
class LookaheadProvider {
public:
    /// The least delay, above zero, of any such call that the module will make. It is asked after initialisation.
    virtual Duration getLookahead() const = 0;

protected:
    virtual ~LookaheadProvider() = default;
};

}  // namespace tickwork
