#pragma once

#include <span>
#include <string_view>

namespace tickwork::ini {

/// An option of OMNeT++ 6.2. It may stand in a file whether or not an Option of that name is declared.
struct OmnetppOption {
    enum class Scope { Run, Object };
    /// What it means to set the option while no Option declares it.
    enum class Effect { Ignored, ChangesResults };

    std::string_view name;
    Scope scope;
    Effect effect;
    std::string_view defaultValue;
};

/// All but those that this layer declares.
std::span<const OmnetppOption> omnetppOptions();

}  // namespace tickwork::ini
