#pragma once

#include <tickwork/embedding/simulation.h>

#include <string>
#include <variant>
#include <vector>

#include "standard.h"

namespace tickwork::fmi {

/// The value of a variable of an exported network.
using Scalar = std::variant<double, std::int64_t, bool, std::string>;

/// How the messages of one C++ type are values of the standard.
struct Coding {
    const std::type_info* type;
    std::string_view standardType;  ///< Its name in FMI 3.
    Scalar (*read)(const void* message);
    AnyMessage (*make)(const Scalar& value);
};

enum class Role { Time, Input, Output, Parameter, Seed };

/// A port or a parameter of the network, as a variable. Its value reference is its place in the list of variables.
struct ExportedVariable {
    Role role;
    std::string name;
    std::string member;
    const Coding* coding;
    Scalar start;
    std::string unit = {};
    std::string doc = {};
    bool isTunable = false;
    bool isExpression = false;  ///< Its text is in the language of the ini file, as that of a distribution or list is.

    /// A value of a parameter, as the ini file writes it.
    std::string toIniText(const Scalar& value) const;
};

/// The variables of a network that has been built. A port whose messages the standard has no type for is an error.
std::vector<ExportedVariable> listVariables(const Simulation& simulation);

}  // namespace tickwork::fmi
