#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "abnormal_exit.h"
#include "run.h"

namespace tickwork::detail {

/// If the process crashes or exits while this object exists, it says where the run was, and saves partial results.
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

/// Takes over from CrashHandler while the modules are destroyed. It reports a crash there, but saves nothing, because
/// the results are on disk already.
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
