#pragma once

#include <tickwork/model/input.h>
#include <tickwork/model/output.h>
#include <tickwork/model/state.h>

#include <memory>
#include <string>
#include <string_view>

namespace tickwork {

/// Runs a co-simulation FMU of FMI 2 or 3. Link the target `tickwork::fmi`.
///
/// Its own parameters are `file`, `step`, `fixedStep` and `tolerance`. Each variable that has a start value is a
/// parameter too, and one of those four names gets the prefix `fmu_`. A tunable one may change during the run.
///
/// Each input and output of the FMU is a port. Real and Float64 are `double`, Float32 is `float`, Integer is `int`,
/// the sized integers are `std::int8_t` to `std::uint64_t`, Boolean is `bool`, String is `std::string`, and Binary is
/// `std::vector<std::uint8_t>`. An Enumeration is `int` in FMI 2, and `std::int64_t` in FMI 3. An array is a
/// `std::vector` of its elements, row by row. Clocks and clocked variables have no ports, and an FMU whose clocks the
/// importer must tick at set times is refused.
///
/// The FMU is told the stop time, unless a checkpoint option is set: a restored run may go on for longer.
class Fmu : public Module {
public:
    Fmu();
    ~Fmu() override;

    /// An unknown variable, or one of another type, is an error.
    template <class T>
    Input<T>& input(std::string_view name) {
        return static_cast<Input<T>&>(requireType(input(name), typeid(T)));
    }
    /// Takes any variable that can be read, not only an output. Ask for such a one while the network is built.
    template <class T>
    Output<T>& output(std::string_view name) {
        return static_cast<Output<T>&>(requireType(output(name), typeid(T)));
    }
    AnyInput& input(std::string_view name);
    AnyOutput& output(std::string_view name);

    std::string str() const override;

protected:
    void initialize() override;
    void finish() override;
    void parameterChanged(std::string_view name) override;

private:
    struct Parts;

    static Port& requireType(Port& port, const std::type_info& type);

    std::unique_ptr<Parts> parts_;
    TICKWORK_STATE()
};

}  // namespace tickwork
