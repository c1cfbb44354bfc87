#pragma once

#include <tickwork/detail/type_entry.h>
#include <tickwork/model/param.h>

#include <memory>

namespace tickwork {

/// At namespace scope: lets a tool give any module a mutable parameter, which costs nothing until it is first named.
/// The tool's setting can then be changed by Simulation::setParam, and is recorded and saved like any other.
///
/// The function is called when a path or a checkpoint names a parameter that the module lacks. It gives null unless the
/// name is one of its own, which should have a dot in it. The module owns the parameter, and is not told of changes.
class ParameterHook {
public:
    using Make = std::unique_ptr<Parameter> (*)(Module& owner, std::string_view name);

    explicit ParameterHook(Make make) : make_(make) {}

private:
    Make make_;
    detail::TypeEntry entry_{typeid(ParameterHook), make_};
};

}  // namespace tickwork
