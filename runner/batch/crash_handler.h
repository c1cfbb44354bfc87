#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "abnormal_exit.h"
#include "run.h"

namespace tickwork::detail {

/// While it exists, a run whose process ends under it says where it was, and saves its results as partial.
class CrashHandler final : AbnormalExitHandler {
public:
    enum class Stage { Building, Initialising, Running, Finishing };

    /// `commit` writes the files, once the results have been gathered.
    CrashHandler(Simulation& simulation, const RunEnvironment& environment, std::function<void()> commit)
        : simulation_(simulation), environment_(environment), commit_(std::move(commit)) {}

    void enter(Stage stage) { stage_ = stage; }

private:
    void announce(FixedText& reason) noexcept override;
    void save(std::string_view reason) override;

    Simulation& simulation_;
    const RunEnvironment& environment_;
    std::function<void()> commit_;
    std::atomic<Stage> stage_ = Stage::Building;
    AbnormalExitWatch watch_{*this};
};

/// Follows CrashHandler, for a process that ends in a module's destructor. It says so, and has nothing left to save.
class DestructionWatch final : AbnormalExitHandler {
public:
    DestructionWatch(const Config& config, const RunEnvironment& environment)
        : config_(config), environment_(environment) {}

private:
    void announce(FixedText& reason) noexcept override;
    void save(std::string_view /*reason*/) override {}

    const Config& config_;
    const RunEnvironment& environment_;
    AbnormalExitWatch watch_{*this};
};

}  // namespace tickwork::detail
