#pragma once

#include <tickwork/config/value.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "standard.h"

namespace tickwork::fmi {

enum class Type { Float64, Float32, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Boolean, String, Binary };
inline constexpr std::size_t typeCount = 13;
/// The name in FMI 3.
std::string_view nameOf(Type type);

enum class Causality { Input, Output, StructuralParameter, Other };
enum class Variability { Constant, Fixed, Tunable, Discrete, Continuous };

/// The length of one dimension of an array, or the variable that holds it.
struct Dimension {
    std::uint64_t length = 0;
    std::optional<ValueReference> variable;
};

struct ModelVariable {
    std::string name;
    std::string doc;
    std::string unit;
    ValueReference reference = 0;
    Type type = Type::Float64;
    Causality causality = Causality::Other;
    Variability variability = Variability::Continuous;
    bool isClocked = false;  ///< It is a clock, or has a value only while one ticks.
    std::vector<Dimension> dimensions;
    std::vector<std::string> start;  ///< The text of each element. Empty if it has no start value that may be set.
};

/// Another unit in which a value may be written: that number is `factor * value + offset`.
struct DisplayUnit {
    double factor = 1;
    double offset = 0;
};

/// What modelDescription.xml says of an FMU for co-simulation.
struct Description {
    /// Anything else than such a description is an Error.
    static Description parse(std::string_view xml);

    int version = 3;
    std::string modelName;
    std::string identifier;
    std::string token;
    bool hasVariableStep = false;
    bool isOncePerProcess = false;
    bool canKeepState = false;
    bool canSerializeState = false;
    bool hasEventMode = false;
    bool mayReturnEarly = false;
    std::optional<double> step;
    std::optional<double> tolerance;
    std::vector<ModelVariable> variables;
    std::map<std::string, std::size_t, std::less<>> indexByName;              ///< Aliases too.
    std::map<std::pair<std::string, std::string>, DisplayUnit> displayUnits;  ///< By unit and display unit.
};

}  // namespace tickwork::fmi
