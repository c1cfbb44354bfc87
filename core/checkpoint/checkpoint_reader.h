#pragma once

#include "checkpoint_file.h"
#include "layouts.h"
#include "network.h"
#include "saved_files.h"

#include <deque>

namespace tickwork::detail {

class CheckpointReader;

struct SavedClass {
    std::string_view name;
    std::vector<std::pair<std::string_view, std::string_view>> fields;
    const ClassLayout* matched = nullptr;
};

struct SavedMember {
    static SavedMember read(CheckpointReader& in);

    std::string_view name;
    std::string_view layout;
    int elements;  ///< -1 unless it is a vector of ports.
    std::string_view state;
};

/// A module as a checkpoint has it. The sections are read when their turn comes.
struct SavedModule {
    std::string_view getParentPath() const;

    CheckpointReader* reader;
    std::string_view path;
    std::string_view name;
    int index;
    std::uint32_t rank;
    std::uint64_t incarnation;
    SavedClass* savedClass;
    ModuleOrigin origin;
    std::string_view recipe;
    std::string_view parameters;
    std::string_view state;
    std::string_view members;
    std::string_view kernelState;
    std::size_t place = 0;     ///< The position of the record in the file.
    Ref<Module> remade = {};   ///< Set for a module that was added during the run. It may yet be replaced.
    Module* module = nullptr;  ///< Null until it is found or made.
};

/// All modules of a checkpoint.
struct SavedModules {
    SavedModule* find(std::string_view path) const {
        const auto found = byPath.find(path);
        return found != byPath.end() ? found->second : nullptr;
    }

    std::deque<SavedModule> all;
    std::unordered_map<std::string_view, SavedModule*> byPath;
};

/// Reads what the CheckpointWriter of one process wrote. The bytes must outlive it.
class CheckpointReader final : public StateReader {
public:
    CheckpointReader(std::string_view state, Network& network, Layouts& layouts, SavedModules& modules);

    /// Makes that section the input of the following reads.
    CheckpointReader& at(std::string_view section) { return bytes = section, *this; }
    std::string_view readSection();
    /// True if a read since the last call has met a module, or a port of one, that has not been made yet.
    bool takeMissing() { return std::exchange(hasMetMissing_, false); }
    /// Clears the cache of ports, as some may have been added or removed.
    void forgetPorts();

    std::string_view readName() override { return names_[readPlace(names_.size())]; }
    Module* readModule() override;
    Port* readPort() override;
    KernelEvent* readDelivery() override;
    Module& getNetwork() const override { return *network_.tree.getRoot(); }

    const SavedRun savedRun;
    std::string_view events;
    std::string_view inbox;
    std::string_view results;
    SavedFiles files;

private:
    struct SavedPort {
        std::string_view modulePath;
        std::string_view name;
        std::string_view layout;
        MemberKind kind;
        std::size_t collector;
        // These two are set once the port has been found. For a collector that this run lacks, `port` stays null.
        Port* port = nullptr;
        const MessageType* type = nullptr;
    };

    CheckpointReader(SavedRun run, std::string_view& rest, Network& network, Layouts& layouts, SavedModules& modules);
    std::size_t readPlace(std::size_t size);
    void readRecord();
    SavedPort& readSavedPort();

    Network& network_;
    Layouts& layouts_;
    SavedModules& modules_;
    std::vector<std::string_view> names_;
    std::deque<SavedClass> classes_;
    std::vector<SavedPort> ports_;
    bool hasMetMissing_ = false;
};

}  // namespace tickwork::detail
