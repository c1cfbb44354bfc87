#include "parallel/process_transport.h"

#include <tickwork/extension/processor.h>

#include <boost/container_hash/hash.hpp>

#include <bit>
#include <cstring>

namespace tickwork::parallel {
namespace {

/// The header of an event that goes to another process. It names the input by its key, since addresses differ there.
struct [[gnu::packed]] Envelope {
    Ticks arrival;
    OrderKey order;
    std::uint32_t slot;
    std::uint32_t serial;
    int priority;
};

/// An input is prefetched this many letters before it is read.
constexpr std::size_t lettersAhead = 24;

/// All ranks run the same program on the same kind of machine, so plain data travels as it lies in memory.
template <class T>
void appendPlain(std::string& bytes, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T takePlain(std::string_view& bytes) {
    T value;
    std::memcpy(&value, bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
    return value;
}

void forEachPort(Module& module, const std::function<void(Port&)>& visit) {
    module.forEachMember([&visit](Member& member) {
        if (auto* port = dynamic_cast<Port*>(&member)) visit(*port);
    });
    module.forEachChild([&visit](Module& child) { forEachPort(child, visit); });
}

}  // namespace

ProcessTransport::~ProcessTransport() {
    simulation_ = nullptr;
    try {
        close("it gave up before the run had finished");
    } catch (const Error&) {  // Another process is gone, and the job is ending.
    }
}

void ProcessTransport::open(Simulation& simulation) {
    simulation_ = &simulation;
    networkHash_ = simulation.getPartition().peekInstantKey();
    const std::function<void(Module&)> hashTree = [&](Module& module) {
        boost::hash_combine(networkHash_, module.getPartition().getIndex());
        module.forEachChild(hashTree);
    };
    hashTree(*simulation.getNetwork());
    forEachPort(*simulation.getNetwork(),
                [this](Port& port) { boost::hash_combine(networkHash_, port.getKey().slot); });

    if (getRank() == 0) return;
    simulation.getResults().addVectorSink(*this);
}

void ProcessTransport::listInputs() {
    forEachPort(*simulation_->getNetwork(), [this](Port& port) {
        portsBySlot_.resize(std::max<std::size_t>(portsBySlot_.size(), port.getKey().slot + 1));
        portsBySlot_[port.getKey().slot] = &port;
    });
}

/// An all-reduce by Bruck's algorithm, in log2(size) rounds. After the round with `distance`, `block` covers the 2 *
/// distance ranks that end with this one. `rest` covers size % (2 * distance) ranks, which completes a size that is no
/// power of two. A notice is passed on in a round if its remaining distance has that round's bit set.
WindowStatus ProcessTransport::reduce(const WindowStatus& own) {
    const int size = getSize();
    WindowStatus block = own;
    WindowStatus rest;
    for (int distance = 1; distance < size; distance *= 2) {
        bytes_.clear();
        appendPlain(bytes_, block);
        appendPlain(bytes_, rest);
        appendPlain(bytes_, networkHash_);
        std::erase_if(parcelNotices_, [&](const ParcelNotice& notice) {
            const bool moves = ((notice.to - getRank() + size) % size & distance) != 0;
            if (moves) appendPlain(bytes_, notice);
            return moves;
        });
        group_.send((getRank() + distance) % size, bytes_);

        const int source = (getRank() - distance + size) % size;
        group_.receive(source, bytes_);
        std::string_view bytes = bytes_;
        const auto theirBlock = takePlain<WindowStatus>(bytes);
        const auto theirRest = takePlain<WindowStatus>(bytes);
        if (takePlain<std::size_t>(bytes) != networkHash_) unlikeRank_ = source;
        while (!bytes.empty()) parcelNotices_.push_back(takePlain<ParcelNotice>(bytes));
        if ((size & distance) != 0) (rest = block).include(theirRest);
        block.include(theirBlock);
    }
    return std::has_single_bit(static_cast<unsigned>(size)) ? block : rest;
}

void ProcessTransport::pack(int rank, PostOffice::Letters letters, const std::string& announcement) {
    bytes_.clear();
    encode(bytes_, announcement);
    encode(bytes_, rank == 0 ? std::exchange(vectorBatches_, {}) : std::vector<std::string>{});
    encode(bytes_, letters.size());
    const std::size_t envelopes = bytes_.size();
    bytes_.resize(envelopes + letters.size() * sizeof(Envelope));
    for (std::size_t i = 0; i < letters.size(); ++i) {
        cpu::prefetchToRead(letters[std::min(i + lettersAhead, letters.size() - 1)]->getPort(), sizeof(Member));
        Event& letter = *letters[i];
        const auto [slot, serial] = letter.getPort()->getKey();
        const Envelope envelope{letter.getArrivalTime().ticks(), letter.getOrderKey(), slot, serial,
                                letter.getPriority().value};
        std::memcpy(&bytes_[envelopes + i * sizeof envelope], &envelope, sizeof envelope);
        PostOffice::encodeMessage(letter, bytes_);
    }
    lettersSent_ += letters.size();
    bytesSent_ += bytes_.size();
}

WindowStatus ProcessTransport::exchange(PostOffice* post, const WindowStatus& own, const std::string& announcement) {
    const auto lettersTo = [post](int rank) {
        return post != nullptr ? post->getLettersTo(rank) : PostOffice::Letters{};
    };
    addressees_.clear();
    parcelNotices_.clear();
    for (int rank = 0; rank < getSize(); ++rank) {
        const bool hasAny = !lettersTo(rank).empty() || !announcement.empty() || (rank == 0 && !vectorBatches_.empty());
        if (!hasAny || rank == getRank()) continue;
        addressees_.push_back(rank);
        parcelNotices_.push_back({getRank(), rank});
    }
    const auto start = std::chrono::steady_clock::now();
    const WindowStatus all = reduce(own);
    if (!isClosed_) timeWaited_ += std::chrono::steady_clock::now() - start;
    hasAnyLeft_ = all.has(WindowStatus::HasLeft);

    for (const int rank : addressees_) {
        pack(rank, lettersTo(rank), announcement);
        group_.send(rank, bytes_);
    }
    parcels_.resize(std::max(parcels_.size(), parcelNotices_.size()));
    for (std::size_t i = 0; i < parcelNotices_.size(); ++i) group_.receive(parcelNotices_[i].from, parcels_[i]);
    return all;
}

void ProcessTransport::unpackResults(std::string_view& parcel, std::string& announcement) {
    if (auto theirs = decode<std::string>(parcel); !theirs.empty()) announcement = std::move(theirs);
    for (const std::string& batch : decode<std::vector<std::string>>(parcel)) {
        if (simulation_ != nullptr) simulation_->getResults().recordVector(VectorBatch::fromBytes(batch));
    }
}

void ProcessTransport::unpackLetters(PostOffice& post, std::string_view parcel) {
    const auto count = decode<std::size_t>(parcel);
    const std::string_view envelopes = parcel.substr(0, count * sizeof(Envelope));
    parcel.remove_prefix(envelopes.size());
    const auto envelopeAt = [&](std::size_t i) {
        std::string_view bytes = envelopes.substr(std::min(i, count - 1) * sizeof(Envelope));
        return takePlain<Envelope>(bytes);
    };
    for (std::size_t i = 0; i < count; ++i) {
        cpu::prefetchToRead(&portsBySlot_.at(envelopeAt(i + 2 * lettersAhead).slot));
        const Port* upcoming = portsBySlot_.at(envelopeAt(i + lettersAhead).slot);
        cpu::prefetchToRead(upcoming);
        cpu::prefetchToRead(upcoming, sizeof(Member));
        const Envelope envelope = envelopeAt(i);
        Port* input = portsBySlot_.at(envelope.slot);
        post.requirePresent(input);
        if (input == nullptr || input->getKey().serial != envelope.serial) {
            throw Error(
                "a module was deleted during initialisation that another MPI rank has sent to; leave it out in "
                "build()");
        }
        post.receive(*input, SimTime::fromTicks(envelope.arrival), Priority{envelope.priority}, envelope.order, parcel);
    }
}

WindowStatus ProcessTransport::meet(PostOffice& post, const WindowStatus& own, std::string& announcement) {
    const WindowStatus all = exchange(&post, own, announcement);
    for (std::size_t i = 0; i < parcelNotices_.size(); ++i) {
        std::string_view parcel = parcels_[i];
        unpackResults(parcel, announcement);
        if (!hasAnyLeft_ && !unlikeRank_) unpackLetters(post, parcel);
    }
    if (hasAnyLeft_) throw Error(announcement.empty() ? "another MPI rank has finished before this one" : announcement);
    if (!unlikeRank_) return all;
    throw Error(
        fmt::format("MPI ranks {} and {} have built different networks; each needs the same program, ini files and "
                    "input files, and randomness from rng() alone",
                    getRank(), *unlikeRank_));
}

ResultData ProcessTransport::collectOwnResults() const {
    ResultData own = simulation_->getResults().getData();
    for (auto& [path, results] : own.modules) results.vectors.clear();
    return own;
}

std::optional<std::string> ProcessTransport::close(const std::optional<std::string>& failure) {
    if (std::exchange(isClosed_, true)) return std::nullopt;
    const bool hasResults = simulation_ != nullptr;
    if (hasResults && getRank() != 0) simulation_->getResults().removeVectorSink(*this);
    std::string cause = failure ? fmt::format("MPI rank {} stopped: {}", getRank(), *failure) : "";
    if (!hasAnyLeft_) {
        exchange(nullptr, {.flags = WindowStatus::HasLeft}, cause);
        for (std::size_t i = 0; i < parcelNotices_.size(); ++i) {
            std::string_view parcel = parcels_[i];
            unpackResults(parcel, cause);
        }
    }

    // Rank 0 gets the results, and tells all ranks the whole fingerprint.
    std::uint64_t sum = hasResults ? simulation_->getPartitions().getFingerprintShare() : 0;
    const std::uint64_t share = sum;
    pack(0, {}, {});
    encode(bytes_, share);
    encode(bytes_, (hasResults && getRank() != 0 ? collectOwnResults() : ResultData{}).toBytes());
    encode(bytes_, hasResults && getRank() != 0 ? simulation_->getPartitions().getParameterShare() : "");
    std::vector<std::string> parameterShares;
    const std::vector<std::string> finalParcels = group_.gather(std::move(bytes_));
    for (int rank = 1; rank < std::ssize(finalParcels); ++rank) {
        std::string_view parcel = finalParcels[rank];
        unpackResults(parcel, cause);
        decode<std::size_t>(parcel);
        sum += decode<std::uint64_t>(parcel);
        if (!hasResults) continue;
        simulation_->getResults().merge(ResultData::fromBytes(decode<std::string>(parcel)));
        parameterShares.push_back(decode<std::string>(parcel));
    }
    for (int rank = 1; rank < std::ssize(finalParcels); ++rank) {
        appendPlain(bytes_ = {}, sum);
        group_.send(rank, bytes_);
    }
    if (getRank() != 0) {
        group_.receive(0, bytes_);
        std::memcpy(&sum, bytes_.data(), sizeof sum);
    }
    if (hasResults) simulation_->getPartitions().addFingerprintShare(sum - share);
    // This comes last, because a new value may fail to read its file, and no rank must be left waiting.
    for (const std::string& each : parameterShares) simulation_->getPartitions().addParameterShare(each);
    return cause.empty() ? std::nullopt : std::optional{cause};
}

}  // namespace tickwork::parallel
