#pragma once

#include "module_extras.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace tickwork {
class LazyMember;
}

namespace tickwork::detail {

/// Tells the constructor of Module, which takes no arguments, where in the tree the new module goes.
struct Construction {
    ModelPartition& partition;
    Module* parent;
    ChildGroup& group;
    int index;
    const std::vector<Assign>& assignments;
    Module* module = nullptr;
    Construction* outer = nullptr;

    /// The innermost construction on this thread, or null.
    static Construction*& current();
};

/// The changes that handlers have made to the tree. They take effect when the handler returns.
struct TreeChanges {
    std::vector<Ref<Module>> added;
    std::vector<Ref<Module>> deleted;
    std::vector<LazyMember*> unplanned;
    /// The ranks of the modules that existed at the start of the run and have been deleted since.
    std::vector<SenderRank> gone;
};

/// Owns the modules, and builds, initialises, finishes and deletes them.
class ModuleTree {
public:
    explicit ModuleTree(Network& network);

    Module* getRoot() const { return root_.get(); }
    /// A missing module is an error.
    Module& find(std::string_view path) const;
    /// The name of the child that a relative path starts with. That of an auxiliary module may itself have dots.
    static std::string_view getFirstName(const Module* parent, std::string_view path);

    Module& createRoot(ModelPartition& partition, std::string_view name, const Blueprint& blueprint);
    Module& createChild(Module& parent, std::string_view name, bool isElement, const Blueprint& blueprint);
    /// The index that the next element of that vector gets.
    static int getNextIndex(const Module& parent, std::string_view name);
    /// Destroys the module and all inside it at once, without finishing them.
    void remove(Module& module);

    /// The rank for a new module. One that is added during the run shares that of its parent.
    SenderRank takeRank(const Module* parent) { return isRanked_ ? rankOf(*parent) : SenderRank{earlyRanks_++}; }
    /// Gives the modules their ranks, and the events that are scheduled already their final keys.
    void chooseTieOrder(TieOrder order);
    /// `partition` is that of the calling thread. The modules of other processes are left out.
    void initialize(ModelPartition& partition);
    void scheduleDeletion(Module& module);
    void applyChanges(ModelPartition& partition);
    /// Lets the lazy members that may read the module's parameters catch up.
    void beforeParameterChange(const Module& module) const;
    /// Takes the place of initialize() when a checkpoint is restored.
    void reinitialize();
    /// Closes all modules, and calls their finish() first if `callsFinish`.
    void finish(bool callsFinish);
    /// Asks the Logger again for the levels of the module and of all that are inside it.
    static void refreshLogLevels(Module& module);
    /// Destroys all modules.
    void clear();
    bool isRanked() const { return isRanked_; }
    /// True if the code that is running now would not run again when a restore builds the network.
    bool isPastBuilding() const { return isRanked_ && findBuilder() == nullptr; }
    /// The module whose constructor or build() is running on this thread, or null.
    static Module* findBuilder();
    /// False if a module that was there at the start has data that a checkpoint would miss.
    bool isAllListed() const { return isAllListed_; }
    bool isInitializing() const { return isInitializing_; }
    bool isClosing() const { return isClosing_; }
    /// Processes may use the members of other modules, so they must go first: see Extension::onDestroying. Until this
    /// is called, deleting a module skips that pass.
    void noteProcess() { hasProcesses_.store(true, std::memory_order_relaxed); }
    bool hasProcesses() const { return hasProcesses_.load(std::memory_order_relaxed); }

    /// Calls `fill` unless `isFilled` is set, and then sets that. It is for a cache that a `const` function fills, as
    /// several partitions may call such a function at once.
    void fillOnce(std::atomic<bool>& isFilled, const auto& fill) {
        if (isFilled) return;
        const auto lock = lockIfSplit();
        if (!isFilled) fill();
        isFilled.store(true, std::memory_order_release);
    }

    // These call the protected functions of a module that have the same names.
    static void checkParameterChange(const Module& module, std::string_view name, const Value& value) {
        module.checkParameterChange(name, value);
    }
    static void parameterChanged(Module& module, std::string_view name) { module.parameterChanged(name); }

    Extensions extensions;

private:
    friend LazyMember;

    static void forEachLazyMember(const Module& module, void (LazyMember::*call)());
    void requestPlans(const Module& module) const;
    static void makePlans(ModelPartition& partition);
    std::unique_lock<std::mutex> lockIfSplit();
    std::unique_ptr<Module> construct(Construction& construction, const Blueprint& blueprint);
    void build(Module& module) const;
    static TreeChanges& noteChange(const Module& module);
    void markInitialized(Module& module) const;
    void initializeTrees(const std::vector<Ref<Module>>& roots);
    /// True if some module needs a later stage.
    bool initializeStage(Module& module, int stage);
    void finishTree(Module& module, bool callsFinish);
    void finishModule(Module& module, bool callsFinish);
    void announceDestruction(Module& module) const;
    static void destroy(std::unique_ptr<Module> module);

    Network& network_;
    std::int64_t deepestNesting_;
    std::uint32_t earlyRanks_ = 0;
    bool isAllListed_ = true;
    bool isRanked_ = false;
    bool hasStarted_ = false;
    bool isInitializing_ = false;
    bool isClosing_ = false;
    std::atomic<bool> hasProcesses_ = false;
    std::atomic<bool> hasLazyMembers_ = false;
    std::mutex cacheMutex_;
    std::string rootName_;
    ChildGroup rootGroup_;
    std::unique_ptr<Module> root_;
};

}  // namespace tickwork::detail
