#include <tickwork/config/input_cache.h>
#include <tickwork/fmi.h>

#include <mutex>
#include <set>

#include "step_driver.h"

namespace tickwork {
namespace fmi {

/// While it exists, no other module of the process may use an FMU that allows only one instance.
class SoleUse {
public:
    explicit SoleUse(const Description& model) {
        if (!model.isOncePerProcess) return;
        const std::lock_guard lock{mutex};
        const auto [place, isFirst] = inUse.insert(model.identifier + ' ' + model.token);
        if (!isFirst) {
            throw Error(fmt::format(
                "the FMU '{}' says that it can be instantiated only once per process, and another module has it",
                model.modelName));
        }
        place_ = place;
    }
    SoleUse(const SoleUse&) = delete;
    SoleUse& operator=(const SoleUse&) = delete;
    ~SoleUse() {
        const std::lock_guard lock{mutex};
        if (place_) inUse.erase(*place_);
    }

private:
    static inline std::mutex mutex;
    static inline std::set<std::string> inUse;
    std::optional<std::set<std::string>::iterator> place_;
};

}  // namespace fmi

namespace {

std::shared_ptr<const fmi::Package> loadPackage(const Module& module, const std::string& path) {
    using Shared = std::shared_ptr<const fmi::Package>;
    InputCache& cache = getInputCache(module);
    return *cache.get<Shared>(path, [&]() -> Shared {
        constexpr std::size_t mostMebibytes = 2048;
        const std::string archive = readInputFile(path, "FMU", mostMebibytes);
        cache.noteFile(path, archive);
        try {
            return std::make_shared<const fmi::Package>(archive);
        } catch (const std::runtime_error& error) {
            throw Error(fmt::format("cannot use the FMU '{}': {}", path, error.what()));
        }
    });
}

DefaultValue<Duration> findDefaultStep(const fmi::Package& package) {
    if (const std::optional<double> step = package.getDescription().step) return Duration::fromSeconds(*step);
    if (fmi::Instance::takesMessages(package)) return Duration{std::chrono::seconds{1}};
    return {};
}

}  // namespace

struct Fmu::Parts {
    explicit Parts(Fmu& module) : owner(module) {}

    std::unique_ptr<fmi::Driver> makeDriver() {
        if (step() <= Duration{})
            throw Error(fmt::format("{} must be above zero, and is {}", step.getFullPath(), step()));
        if (model.version == 3 && fmi::Instance::takesMessages(*package) && !fixedStep())
            return std::make_unique<fmi::MessageDriver>(owner, *package, variables);
        const fmi::StepDriver::Options options{step(), fixedStep(),
                                               tolerance() > 0 ? std::optional{tolerance()} : std::nullopt};
        return std::make_unique<fmi::StepDriver>(owner, *package, variables, options);
    }

    Fmu& owner;
    Param<std::filesystem::path> file{&owner, "file", {.doc = "The .fmu file."}};
    std::shared_ptr<const fmi::Package> package = loadPackage(owner, file());
    const fmi::Description& model = package->getDescription();
    fmi::SoleUse soleUse{model};
    Param<Duration> step{
        &owner, "step", {.defaultValue = findDefaultStep(*package), .doc = "The time between communication points."}};
    Param<bool> fixedStep{&owner,
                          "fixedStep",
                          {.defaultValue = false, .doc = "Whether inputs and the FMU's events wait for a step's end."}};
    Param<double> tolerance{&owner,
                            "tolerance",
                            {.defaultValue = model.tolerance.value_or(0),
                             .doc = "The relative tolerance of the FMU's solver. 0 leaves it to the FMU."}};
    fmi::Variables variables{owner, model, [this] { driver->onInput(); }};
    std::unique_ptr<fmi::Driver> driver = makeDriver();
};

Fmu::Fmu() : parts_(std::make_unique<Parts>(*this)) {}

Fmu::~Fmu() = default;

AnyInput& Fmu::input(std::string_view name) { return parts_->variables.getInput(name); }

AnyOutput& Fmu::output(std::string_view name) { return parts_->variables.getOutput(name); }

Port& Fmu::requireType(Port& port, const std::type_info& type) {
    if (*port.getMessageType().info == type) return port;
    throw Error(fmt::format("the variable '{}' of {} has the type {}, not {}", port.getName(),
                            port.getOwner()->getFullPath(), port.getTypeName(), nameOfType(type)));
}

std::string Fmu::str() const { return fmt::format("{}, FMI {}", parts_->model.modelName, parts_->model.version); }

void Fmu::initialize() { parts_->driver->initialize(); }

void Fmu::finish() { parts_->driver->finish(); }

void Fmu::parameterChanged(std::string_view name) { parts_->variables.takeChange(name); }

TICKWORK_REGISTER_CLASS(Fmu);

}  // namespace tickwork
