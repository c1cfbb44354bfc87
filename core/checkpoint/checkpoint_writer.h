#pragma once

#include "checkpoint_file.h"
#include "layouts.h"
#include "partitions.h"

#include <map>
#include <unordered_map>
#include <unordered_set>

namespace tickwork::detail {

/// Encodes the state of the modules that this process runs. It has, in this order: a SavedRun; tables of names, classes
/// and ports, to which the rest refers by position; a record for each module; the pending events; the counts of outside
/// input; the results; and the checksums of data files. A section is a run of bytes that follows its length.
class CheckpointWriter final : private StateWriter {
public:
    /// With `checksAllInputs`, an input whose messages have no fields is refused even if none is pending.
    CheckpointWriter(Network& network, Partitions& partitions, SavedRun savedRun, bool checksAllInputs);

    /// The bytes are of no use unless describeRefusals() is empty afterwards.
    std::string writeAll();
    /// A line for each reason why the run cannot be saved, with the paths of the modules or members that it holds for.
    std::string describeRefusals() const;

private:
    void writeName(std::string_view name) override;
    void writeModule(const Module* module) override;
    void writePort(const Port& port) override;
    void writeDelivery(KernelEvent& delivery) override;
    void refuse(std::string reason) override;

    void refuseAt(std::string path, std::string reason);
    void writeProcessState();
    void refuseOnError(const auto& step);
    /// Writes the length of what `write` adds before it. An Error from `write` becomes a refusal.
    void writeSection(const auto& write);
    /// Gives what `write` adds, and leaves the bytes as they were.
    std::string writeAside(const auto& write);
    void writeTree(Module& module, std::string& path);
    void writeRecord(Module& module, std::string_view path);
    void writeClass(Module& module);
    void writeOrigin(Module& module);
    void writeMembers(Module& module);
    void writeMember(Member& member);
    void writeLinks(const Port& port);
    void writeKernelState(Module& module);
    void writeEvents();
    void writeEvent(KernelEvent& event);
    void writeBareDelivery(KernelEvent& delivery);

    Network& network_;
    Partitions& partitions_;
    SavedRun run_;
    bool checksAllInputs_;
    Layouts layouts_;
    std::map<std::string, std::vector<std::string>> refusals_;  ///< The first few paths for each reason.
    // The module and the member that are being written, for refuse().
    const Module* module_ = nullptr;
    const Member* member_ = nullptr;

    std::unordered_map<std::string, std::size_t, TextHash, std::equal_to<>> names_;
    std::string nameTable_;
    std::unordered_map<const ClassLayout*, std::size_t> classes_;
    std::string classTable_;
    std::vector<std::uint32_t> portsBySlot_;  ///< A port's position in the table plus one, or 0 if it has none yet.
    std::uint32_t portCount_ = 0;
    std::string portTable_;
    std::size_t moduleCount_ = 0;
    std::unordered_set<const Module*> liveModules_;  ///< Filled when first needed.
    std::vector<const KernelEvent*> claimed_;        ///< The events that members have written themselves.
};

}  // namespace tickwork::detail
