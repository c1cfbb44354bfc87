#pragma once

#include <tickwork/config/expression.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

namespace tickwork {

/// Gives the value of a call. All modules share it, also from parallel partitions, so it must change nothing.
using PreparedCall = std::function<Value(ExpressionContext&)>;

struct IniFunctionSpec {
    std::string_view name;  ///< Must outlive the IniFunction, as a string literal does.
    std::size_t fewestArguments;
    std::size_t mostArguments;
    /// Does the slow work, such as reading a file. A simulation calls it once for each list of arguments and ini file:
    /// as the parameter gets its value if they are constant, and otherwise at the first read.
    PreparedCall (*prepare)(std::span<const Value> arguments, ExpressionContext& context);
    /// True if a string among the arguments names a file that it reads, which Config::listInputFiles then knows of.
    bool readsFile = false;
    /// True if the runs of a study may share what `prepare` gives, on the terms of InputCache::getShared(). Its context
    /// then has only getIniFile(), for finding files, and getInputCache().
    bool isSharedByRuns = false;
    /// If this is not empty, it is an error to compute with the call's value, and this text says why.
    std::string_view whyNoArithmetic = {};
};

/// Adds a function to the values of parameters, for as long as it exists. Define it at namespace scope.
class IniFunction {
public:
    explicit IniFunction(IniFunctionSpec spec);
    IniFunction(const IniFunction&) = delete;
    IniFunction& operator=(const IniFunction&) = delete;
    ~IniFunction();

private:
    IniFunctionSpec spec_;
};

}  // namespace tickwork
