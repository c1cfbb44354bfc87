#pragma once

#include "checkpoint_reader.h"

#include <unordered_set>

namespace tickwork::detail {

/// Runs a step, and adds the path to any Error that it throws.
void restoreAt(std::string_view path, std::string_view member, const auto& step) try {
    step();
} catch (const Error& error) {
    throw Error(fmt::format("in {}{}{}: {}", path, member.empty() ? "" : ".", member, error.what()));
}

/// Gives a network that has just been built the modules and ports that the saved one had.
class TreeRestorer {
public:
    TreeRestorer(Network& network, Layouts& layouts, SavedModules& modules, CheckpointCoding& coding)
        : tree_(network.tree), layouts_(layouts), modules_(modules), coding_(coding) {}

    /// Gives a parameter of a module that is being built the value that the saved module was built with.
    void adjust(Parameter& parameter) const;
    /// Throws unless the saved run started with this network. Changes nothing.
    void match(const std::unordered_set<std::uint32_t>& goneRanks, const FileCheck& files);
    /// Deletes and adds modules. None of them is finished or initialised by that.
    void reshape();
    /// Cancels the timers, keyed events and carried messages that the module has made so far.
    static void dropEvents(Module& module);
    /// The vector of children of that name, which is made if need be.
    static ChildGroup& reserveVector(Module& parent, std::string_view name);

private:
    class Adjuster;

    void requireSameClass(Module& module, const SavedModule& saved);
    /// Makes the module, or gives true if its parent or an argument of its constructor has not been made yet.
    bool postponeOrMake(SavedModule& saved);
    void makeAll(ModuleOrigin origin);
    void adjust(Module& module);
    void resizePortVectors(const SavedModule& saved);
    void removeUnsaved(Module& module);
    void sortChildren(Module& module);

    ModuleTree& tree_;
    Layouts& layouts_;
    SavedModules& modules_;
    CheckpointCoding& coding_;
    std::vector<Ref<Module>> gone_;
    const SavedModule* misplaced_ = nullptr;
    const SavedModule* making_ = nullptr;
};

}  // namespace tickwork::detail
