#pragma once

#include "module_extras.h"

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace tickwork::detail {

/// What a module's base constructor, which takes no arguments, learns from the `add` that is making it.
struct Construction {
    ModelPartition& partition;
    Module* parent;
    ChildGroup& group;
    int index;
    const std::vector<Assign>& assignments;
    Module* module = nullptr;
    Construction* outer = nullptr;

    /// The innermost one on this thread, or null.
    static Construction*& current();
};

/// What handlers have done to the tree, and is seen to when they return.
struct TreeChanges {
    std::vector<Ref<Module>> added;
    std::vector<Ref<Module>> deleted;
    /// Those that are gone for good, of the modules that were there at the start.
    std::vector<SenderRank> gone;
};

/// The modules, and their way through life: building, initialising, finishing, deleting.
class ModuleTree {
public:
    explicit ModuleTree(Network& network);

    Module* getRoot() const { return root_.get(); }
    /// A missing module is an error.
    Module& find(std::string_view path) const;
    /// Up to the first dot, unless the path starts with a carrier of that parent, such as "out[2].link".
    static std::string_view getFirstName(const Module* parent, std::string_view path);

    Module& createRoot(ModelPartition& partition, std::string_view name, const Blueprint& blueprint);
    Module& createChild(Module& parent, std::string_view name, bool isElement, const Blueprint& blueprint);
    /// The index that the next element of that vector gets.
    static int getNextIndex(const Module& parent, std::string_view name);

    /// For the constructor of a module.
    SenderRank takeRank(const Module* parent) { return isRanked_ ? rankOf(*parent) : SenderRank{earlyRanks_++}; }
    /// Gives the modules their ranks, and the events that are scheduled already their final keys.
    void chooseTieOrder(TieOrder order);
    /// `partition` is the one of this thread. The modules of other processes are left out.
    void initialize(ModelPartition& partition);
    void scheduleDeletion(Module& module);
    void applyChanges(ModelPartition& partition);
    /// Completes the results of all modules; calls their finish() first if `callsFinish`.
    void finish(bool callsFinish);
    /// Asks the Logger again for the levels of the module and of all that are inside it.
    static void refreshLogLevels(Module& module);
    /// Destroys all modules.
    void clear();
    bool isRanked() const { return isRanked_; }
    /// True if what the model does now would not be done again by building the network.
    bool isPastBuilding() const { return isRanked_ && findBuilder() == nullptr; }
    /// The module whose constructor or build() is running on this thread, or null.
    static Module* findBuilder();
    /// False if a module that was there at the start has data that a checkpoint would miss.
    bool isAllListed() const { return isAllListed_; }
    bool isInitializing() const { return isInitializing_; }
    bool isClosing() const { return isClosing_; }
    /// Until some module has had Residents, none are looked for.
    void noteResidents() { hasResidents_.store(true, std::memory_order_relaxed); }
    bool hasResidents() const { return hasResidents_.load(std::memory_order_relaxed); }

private:
    friend class TreeRestorer;

    std::unique_ptr<Module> construct(Construction& construction, const Blueprint& blueprint);
    void build(Module& module) const;
    static TreeChanges& noteChange(const Module& module);
    void initializeTrees(const std::vector<Ref<Module>>& roots);
    /// True if some module needs a later stage.
    bool initializeStage(Module& module, int stage);
    void finishTree(Module& module, bool callsFinish);
    void finishModule(Module& module, bool callsFinish);
    void remove(Module& module);
    void evictResidents(Module& module) const;
    static void destroy(std::unique_ptr<Module> module);

    Network& network_;
    std::int64_t deepestNesting_;
    std::uint32_t earlyRanks_ = 0;
    bool hasParameterPlans_;
    /// While a checkpoint is restored: sees each new module before its build().
    std::function<void(Module&)> adjustNewModule_;
    bool isAllListed_ = true;
    bool isRanked_ = false;
    bool hasStarted_ = false;
    bool isInitializing_ = false;
    bool isClosing_ = false;
    std::atomic<bool> hasResidents_ = false;
    std::string rootName_;
    ChildGroup rootGroup_;
    std::unique_ptr<Module> root_;
};

}  // namespace tickwork::detail
