#pragma once

#include <tickwork/config/parameter_lookup.h>
#include <tickwork/model/module.h>

#include "module_extras.h"
#include "port_table.h"
#include "random_streams.h"

#include <memory>
#include <string>
#include <vector>

namespace tickwork::detail {

/// What a module's base constructor, which takes no arguments, learns from the `add` that is making it.
struct Construction {
    Partition& partition;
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
};

/// The tree of modules, and their way through life: building, initialising, finishing, deleting.
class Network {
public:
    explicit Network(Simulation& simulation);
    ~Network() { clear(); }

    Module* getRoot() const { return root_.get(); }
    PortTable& getPorts() { return ports_; }
    /// Null until the modules have been distributed.
    const PortAtlas* getAtlas() const { return atlas_.get(); }
    ParameterLookup& getParameterLookup() { return parameters_; }
    const RandomStreams& getRandomStreams() const { return streams_; }
    void setLogSink(LogSink sink) { logSink_ = std::move(sink); }
    LogLevel findLogLevel(const Module& module) const;
    /// Whatever the module's log level.
    void log(const Module& module, LogLevel level, std::string_view text) const;

    Module& createRoot(Partition& partition, std::string_view name, const Blueprint& blueprint);
    Module& createChild(Module& parent, std::string_view name, bool isElement, const Blueprint& blueprint);
    /// The index that the next element of that vector gets.
    static int getNextIndex(const Module& parent, std::string_view name);
    static void adopt(Port& output, std::unique_ptr<Port> collector);
    static ModuleExtras& getExtras(const Module& module) { return module.getExtras(); }
    static const Member* findMember(const Module& module, MemberKind kind, std::string_view name);
    static bool isUnderConstruction(const Module& module) { return module.phase_ == ModulePhase::Constructing; }

    void initialize();
    void scheduleDeletion(Module& module);
    void applyChanges(Partition& partition);
    /// Completes the results of all modules; calls their finish() first if `callsFinish`.
    void finish(bool callsFinish);
    /// True if another partition may send to or through the port.
    bool isReachedFromOutside(const Port& port) const;
    /// Destroys all modules.
    void clear();
    /// For the constructor and the destructor of a port.
    PortKey enrol(Port& port);
    void retire(Port& port);

    /// Moves each module to its partition. Those of a partition without a scheduler are another process's to finish.
    void distribute(const std::function<Partition&(const Module&)>& partitionOf, bool schedulesAcross);

private:
    std::unique_ptr<Module> construct(Construction& construction, const Blueprint& blueprint);
    void build(Module& module);
    void checkAssignments(const Module& module, const std::vector<Assign>& assignments) const;
    void initializeTrees(const std::vector<Ref<Module>>& roots);
    /// True if some module needs a later stage.
    bool initializeStage(Module& module, int stage);
    void finishTree(Module& module, bool callsFinish);
    void requireDeletable(const Module& module, const Partition& partition) const;
    void remove(Module& module);
    static void destroy(std::unique_ptr<Module> module);

    Simulation& simulation_;
    PortTable ports_;
    std::unique_ptr<PortAtlas> atlas_;
    ParameterLookup parameters_;
    RandomStreams streams_;
    LogSink logSink_;
    bool isLogging_;
    std::int64_t deepestNesting_;
    bool hasStarted_ = false;
    bool isClosing_ = false;
    bool schedulesAcross_ = false;
    std::string rootName_;
    ChildGroup rootGroup_;
    std::unique_ptr<Module> root_;
};

}  // namespace tickwork::detail
