#pragma once

#include <tickwork/embedding/results.h>
#include <tickwork/schedulers/process_group.h>

#include "parallel/transport.h"

#include <map>
#include <optional>
#include <string>

namespace tickwork::parallel {

/// Connects partitions that are processes. Each has built the same network, so a port's slot names it everywhere.
/// Results travel along, to rank 0: vectors as they fill up, the rest at the end.
class ProcessTransport final : public Transport, private VectorSink {
public:
    explicit ProcessTransport(ProcessGroup& group);
    ~ProcessTransport() override;

    int getRank() const { return group_.getRank(); }
    int getSize() const { return group_.getSize(); }
    /// When the network has been initialised.
    void open(Simulation& simulation);
    /// Every rank ends with this, whatever became of its run. `failure` is this rank's, if any; the result is
    /// another's.
    std::optional<std::string> close(const std::optional<std::string>& failure);

    void checkCarries(const Crossing& crossing) const override;
    WindowReport& getDraft() override { return reports_[getRank()]; }
    /// The failure of another rank is an Error here, as this process has nobody else to report it.
    std::span<WindowReport* const> exchange() override;
    void abandon() noexcept override {}

private:
    enum class Content : char { Window, Farewell };

    /// A letter without its message, for a process in which the input has another address.
    struct Envelope {
        SimTime arrival;
        std::uint32_t slot;
        Priority priority;
        std::uint32_t call;
    };

    void write(const VectorBatch& batch) override;
    void encodeWindow(int rank);
    void decodeWindow(int rank, std::string_view bytes);
    void encodeVectors(int rank);
    void decodeVectors(std::string_view& bytes);
    /// Waits for the next message of that rank. Gives a window's bytes, or nothing if it was the farewell.
    std::optional<std::string_view> receiveFrom(int rank);
    ResultData collectOwnResults() const;

    ProcessGroup& group_;
    Simulation* simulation_ = nullptr;
    std::vector<Port*> portsBySlot_;
    std::vector<WindowReport> reports_;
    std::vector<WindowReport*> reportPointers_;
    std::vector<Envelope> envelopes_;
    std::string outgoing_;
    std::string incoming_;
    std::vector<std::string> vectorBatches_;
    /// Every rank ran the initialisation, so rank 0 has these already. How many scalars and histograms, by module.
    std::map<std::string, std::pair<std::ptrdiff_t, std::ptrdiff_t>> sharedResults_;
    /// Of the initialised network and its division. Ranks that differ in it would misread each other's letters.
    std::size_t networkHash_ = 0;
    std::vector<std::optional<std::string>> farewells_;
    bool isClosed_ = false;
};

}  // namespace tickwork::parallel
