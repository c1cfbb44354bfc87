#include "parallel/process_transport.h"

#include <tickwork/extension/processor.h>

#include <boost/container_hash/hash.hpp>

namespace tickwork::parallel {
namespace {

/// All ranks run the same program on the same kind of machine, so plain data travels as it lies in memory.
template <class T>
void appendPlain(std::string& bytes, const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

template <class T>
void takePlain(std::string_view& bytes, T* values, std::size_t count) {
    detail::takeBytes(bytes, values, count * sizeof(T));
}

template <class T>
void appendList(std::string& bytes, const std::vector<T>& values) {
    encode(bytes, values.size());
    appendPlain(bytes, values.data(), values.size());
}

template <class T>
void takeList(std::string_view& bytes, std::vector<T>& values) {
    values.resize(decode<std::size_t>(bytes));
    takePlain(bytes, values.data(), values.size());
}

}  // namespace

ProcessTransport::ProcessTransport(ProcessGroup& group) : group_(group), reports_(getSize()), farewells_(getSize()) {
    for (WindowReport& report : reports_) {
        report.lettersTo.resize(getSize());
        reportPointers_.push_back(&report);
    }
}

ProcessTransport::~ProcessTransport() {
    simulation_ = nullptr;
    close("it gave up before the run had finished");
}

void ProcessTransport::open(Simulation& simulation) {
    simulation_ = &simulation;
    networkHash_ = detail::Agenda::of(simulation.getPartition()).nextOrder;
    const std::function<void(Module&)> enrol = [&](Module& module) {
        boost::hash_combine(networkHash_, module.getPartition().getIndex());
        module.forEachMember([this](Member& member) {
            auto* port = dynamic_cast<Port*>(&member);
            if (port == nullptr) return;
            portsBySlot_.resize(std::max<std::size_t>(portsBySlot_.size(), port->getKey().slot + 1));
            portsBySlot_[port->getKey().slot] = port;
            boost::hash_combine(networkHash_, port->getKey().slot);
        });
        module.forEachChild(enrol);
    };
    enrol(*simulation.getNetwork());

    if (getRank() == 0) return;
    simulation.getResults().addVectorSink(*this);
    for (const auto& [path, results] : simulation.getResults().getData().modules) {
        sharedResults_[path] = {std::ssize(results.scalars), std::ssize(results.histograms)};
    }
}

void ProcessTransport::checkCarries(const Crossing& crossing) const {
    // The key is read when the window ends.
    cpu::prefetchToRead(crossing.input, sizeof(Member));
    if (crossing.message.type->encode != nullptr) return;
    crossing.message.type->requireEncodable(fmt::format("its way over MPI to {}", crossing.input->getFullPath()));
}

void ProcessTransport::write(const VectorBatch& batch) { vectorBatches_.push_back(batch.toBytes()); }

void ProcessTransport::encodeVectors(int rank) {
    encode(outgoing_, rank == 0 ? vectorBatches_.size() : 0);
    if (rank != 0) return;
    for (const std::string& batch : vectorBatches_) encode(outgoing_, batch);
    vectorBatches_.clear();
}

void ProcessTransport::decodeVectors(std::string_view& bytes) {
    for (auto count = decode<std::size_t>(bytes); count > 0; --count) {
        simulation_->getResults().recordVector(VectorBatch::fromBytes(decode<std::string>(bytes)));
    }
}

void ProcessTransport::encodeWindow(int rank) {
    WindowReport& draft = getDraft();
    encode(outgoing_, Content::Window);
    encodeVectors(rank);
    encode(outgoing_, networkHash_);
    appendPlain(outgoing_, &draft.standing, 1);
    encode(outgoing_, draft.calls.firstKey);
    appendList(outgoing_, draft.calls.stamps);
    appendList(outgoing_, draft.calls.causes);
    envelopes_.clear();
    for (const Letter& letter : draft.lettersTo[rank]) {
        envelopes_.push_back({letter.arrival, letter.input->getKey().slot, letter.priority, letter.call});
    }
    appendList(outgoing_, envelopes_);
    for (Letter& letter : draft.lettersTo[rank]) {
        const MessageView message = letter.message.view();
        message.type->encode(outgoing_, message.data);
    }
}

void ProcessTransport::decodeWindow(int rank, std::string_view bytes) {
    WindowReport& report = reports_[rank];
    decodeVectors(bytes);
    if (decode<std::size_t>(bytes) != networkHash_) {
        throw Error(
            fmt::format("MPI ranks {} and {} have built different networks; each needs the same program, ini files and "
                        "input files, and randomness from rng() alone",
                        getRank(), rank));
    }
    takePlain(bytes, &report.standing, 1);
    report.calls.firstKey = decode<OrderKey>(bytes);
    takeList(bytes, report.calls.stamps);
    takeList(bytes, report.calls.causes);
    takeList(bytes, envelopes_);

    for (const Envelope& envelope : envelopes_) cpu::prefetchToRead(portsBySlot_.at(envelope.slot), 0);
    std::vector<Letter>& letters = report.lettersTo[getRank()];
    letters.clear();
    for (const Envelope& envelope : envelopes_) {
        Port* input = portsBySlot_[envelope.slot];
        AnyMessage message = AnyMessage::decode(input->getMessageType(), bytes);
        letters.emplace_back(envelope.arrival, input, envelope.priority, envelope.call, message.view());
    }
}

std::optional<std::string_view> ProcessTransport::receiveFrom(int rank) {
    const auto start = std::chrono::steady_clock::now();
    group_.receive(rank, incoming_);
    timeWaited_ += std::chrono::steady_clock::now() - start;
    std::string_view bytes = incoming_;
    if (decode<Content>(bytes) == Content::Window) return bytes;
    farewells_[rank] = bytes;
    return std::nullopt;
}

std::span<WindowReport* const> ProcessTransport::exchange() {
    for (int rank = 0; rank < getSize(); ++rank) {
        if (rank == getRank()) continue;
        encodeWindow(rank);
        group_.send(rank, outgoing_);
    }
    for (int rank = 0; rank < getSize(); ++rank) {
        if (rank == getRank()) continue;
        if (const auto window = receiveFrom(rank)) {
            decodeWindow(rank, *window);
            continue;
        }
        std::string_view farewell = *farewells_[rank];
        const auto failure = decode<std::optional<std::string>>(farewell);
        throw Error(fmt::format("MPI rank {} stopped: {}", rank, failure.value_or("it finished before this one")));
    }
    return reportPointers_;
}

ResultData ProcessTransport::collectOwnResults() const {
    ResultData own = simulation_->getResults().getData();
    for (auto& [path, results] : own.modules) {
        results.vectors.clear();
        const auto shared = sharedResults_.find(path);
        if (shared == sharedResults_.end()) continue;
        const auto [scalars, histograms] = shared->second;
        results.scalars.erase(results.scalars.begin(), results.scalars.begin() + scalars);
        results.histograms.erase(results.histograms.begin(), results.histograms.begin() + histograms);
    }
    return own;
}

std::optional<std::string> ProcessTransport::close(const std::optional<std::string>& failure) {
    if (std::exchange(isClosed_, true)) return std::nullopt;
    const bool hasResults = simulation_ != nullptr;
    if (hasResults && getRank() != 0) simulation_->getResults().removeVectorSink(*this);
    for (int rank = 0; rank < getSize(); ++rank) {
        if (rank == getRank()) continue;
        outgoing_.clear();
        encode(outgoing_, Content::Farewell);
        encode(outgoing_, failure);
        encode(outgoing_, hasResults ? simulation_->getPartitions().getFingerprintShare() : 0);
        encodeVectors(rank);
        encode(outgoing_, (hasResults && rank == 0 ? collectOwnResults() : ResultData{}).toBytes());
        group_.send(rank, outgoing_);
    }

    std::optional<std::string> othersFailure;
    for (int rank = 0; rank < getSize(); ++rank) {
        if (rank == getRank()) continue;
        while (!farewells_[rank]) {
            auto window = receiveFrom(rank);
            if (window && hasResults) decodeVectors(*window);
        }
        std::string_view bytes = *farewells_[rank];
        const auto theirs = decode<std::optional<std::string>>(bytes);
        if (theirs && !othersFailure) othersFailure = fmt::format("MPI rank {} stopped: {}", rank, *theirs);
        if (!hasResults) continue;
        simulation_->getPartitions().addFingerprintShare(decode<std::uint64_t>(bytes));
        decodeVectors(bytes);
        simulation_->getResults().merge(ResultData::fromBytes(decode<std::string>(bytes)));
    }
    return othersFailure;
}

}  // namespace tickwork::parallel
