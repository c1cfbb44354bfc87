#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "run.h"
#include "sudden_end.h"

namespace tickwork::detail {

/// While it exists, a run whose process ends under it says where it was, and saves its results as partial.
class LastRites final : SuddenEndDuties {
public:
    enum class Stage { Building, Initialising, Running, Finishing };

    /// `commit` writes the files, once the results have been gathered.
    LastRites(Simulation& simulation, const RunSetting& setting, std::function<void()> commit)
        : simulation_(simulation), setting_(setting), commit_(std::move(commit)) {}

    void enter(Stage stage) { stage_ = stage; }

private:
    void announce(FixedText& reason) noexcept override;
    void save(std::string_view reason) override;

    Simulation& simulation_;
    const RunSetting& setting_;
    std::function<void()> commit_;
    std::atomic<Stage> stage_ = Stage::Building;
    SuddenEndWatch watch_{*this};
};

/// Follows LastRites, for a process that ends in a module's destructor. It says so, and has nothing left to save.
class DestructionWatch final : SuddenEndDuties {
public:
    DestructionWatch(const Config& config, const RunSetting& setting) : config_(config), setting_(setting) {}

private:
    void announce(FixedText& reason) noexcept override;
    void save(std::string_view /*reason*/) override {}

    const Config& config_;
    const RunSetting& setting_;
    SuddenEndWatch watch_{*this};
};

}  // namespace tickwork::detail
