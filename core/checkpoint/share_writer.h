#pragma once

#include "layouts.h"
#include "obstacles.h"
#include "partitions.h"
#include "run_facts.h"
#include "text_hash.h"

#include <unordered_map>
#include <unordered_set>

namespace tickwork::detail {

/// Writes the state of the modules that this process runs. docs/checkpoints.md gives the format.
class ShareWriter final : private StateWriter {
public:
    /// With `looksAhead`, an input whose messages have no fields is an obstacle even if none is pending.
    ShareWriter(Network& network, Partitions& partitions, RunFacts facts, bool looksAhead);

    /// The bytes are invalid if getObstacles() has any afterwards.
    std::string writeAll();
    const Obstacles& getObstacles() const { return obstacles_; }

private:
    void writeName(std::string_view name) override;
    void writeModule(const Module* module) override;
    void writePort(const Port& port) override;
    void writeDelivery(KernelEvent& delivery) override;
    void refuse(std::string reason) override;

    void writeShare();
    void refuseOnError(const auto& step);
    /// Writes the length of what `write` adds before it. An Error from `write` becomes an obstacle.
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
    RunFacts facts_;
    bool looksAhead_;
    Layouts layouts_;
    Obstacles obstacles_;
    // What is being written.
    const Module* module_ = nullptr;
    const Member* member_ = nullptr;

    std::unordered_map<std::string, std::size_t, TextHash, std::equal_to<>> names_;
    std::string nameTable_;
    std::unordered_map<const ClassLayout*, std::size_t> classes_;
    std::string classTable_;
    std::vector<std::uint32_t> portsBySlot_;  ///< One more than the place in the table.
    std::uint32_t portCount_ = 0;
    std::string portTable_;
    std::size_t moduleCount_ = 0;
    std::unordered_set<const Module*> liveModules_;  ///< Filled when first needed.
    std::vector<const KernelEvent*> claimed_;
};

}  // namespace tickwork::detail
