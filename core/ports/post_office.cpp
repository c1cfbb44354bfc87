#include <tickwork/config/error.h>
#include <tickwork/extension/post_office.h>
#include <tickwork/extension/processor.h>

#include "network.h"

#include <cstring>

namespace tickwork {

using detail::KernelEvent;

namespace {

const MessageType& typeOf(const KernelEvent& letter) {
    return *static_cast<const detail::DeliveryKind&>(letter.getKind()).type;
}

}  // namespace

void PostOffice::open(int partitions, Duration lookahead, bool spansProcesses, bool schedulesAcross) {
    outboxes_.resize(partitions);
    earlierOutboxes_.resize(partitions);
    lookahead_ = lookahead;
    spansProcesses_ = spansProcesses;
    schedulesAcross_ = schedulesAcross;
}

inline bool PostOffice::isEarly(const Event& letter) const {
    return letter.getArrivalTime().ticks() - partition_.getTime().ticks() < lookahead_.ticks();
}

inline void PostOffice::put(int partition, KernelEvent& letter) {
    --surplus_[letter.getKind().sizeClass];
    Outbox& outbox = outboxes_[partition];
    if (outbox.count == outbox.slots.size()) return growAndPut(outbox, letter);
    outbox.slots[outbox.count++] = &letter;
}

[[gnu::noinline]] void PostOffice::growAndPut(Outbox& outbox, Event& letter) {
    outbox.slots.resize(2 * outbox.count + 1);
    outbox.slots[outbox.count++] = &letter;
}

void PostOffice::post(int partition, KernelEvent& letter) {
    const bool isHeld = isHolding_ && !isEarly(letter) && (!spansProcesses_ || typeOf(letter).encode != nullptr);
    isHeld ? put(partition, letter) : postWithChecks(partition, letter);
}

[[gnu::noinline]] void PostOffice::postWithChecks(int partition, KernelEvent& letter) {
    if (partition == partition_.getIndex()) return partition_.getFES().insert(&letter);
    // A sender of another process has a copy here. Only its own process sends its messages.
    if (!partition_.isLocal()) return partition_.getPool().discard(letter);
    try {
        // What is sent during initialisation is handed over before any event runs.
        if (isEarly(letter) && !detail::networkOf(*letter.getModule()).tree.isInitializing()) {
            throw Error(fmt::format(
                "a message for {} in partition {} takes {}, which is less than the lookahead ({}); set "
                "parsim-lookahead to the least delay of what modules schedule directly, or give both modules the same "
                "partition-id",
                letter.getPort()->getFullPath(), partition, letter.getArrivalTime() - partition_.getTime(),
                lookahead_ == Duration::never() ? "none, as no link crosses" : lookahead_.str()));
        }
        if (spansProcesses_ && typeOf(letter).encode == nullptr)
            typeOf(letter).requireEncodable(fmt::format("its way over MPI to {}", letter.getPort()->getFullPath()));
        put(partition, letter);
    } catch (...) {
        partition_.getPool().discard(letter);
        throw;
    }
}

void PostOffice::noteLost(const Port& input) { lostInputs_[&input] = input.getFullPath(); }

void PostOffice::refuseIfLost(const detail::Part* input) const {
    if (const auto lost = lostInputs_.find(input); lost != lostInputs_.end()) detail::refuseRemoving(lost->second);
}

void PostOffice::forEachLetter(const std::function<void(Event&)>& visit) const {
    for (const Outbox& outbox : outboxes_) {
        for (Event* entry : std::span{outbox.slots}.first(outbox.count)) {
            // If an error broke up an exchange, some letters have been received already.
            if (entry != nullptr && !KernelEvent::of(*entry).has(KernelEvent::Dead)) visit(*entry);
        }
    }
}

void PostOffice::scheduleOwnLetters() {
    if (!std::exchange(isHolding_, false)) return;
    FutureEventSet& events = partition_.getFES();
    Outbox& own = outboxes_[partition_.getIndex()];
    for (Event* letter : own.getLetters()) {
        ++surplus_[KernelEvent::of(*letter).getKind().sizeClass];
        events.insert(letter);
    }
    own.count = 0;
}

void PostOffice::receive(Letters letters) {
    if (!lostInputs_.empty()) {
        for (const Event* letter : letters) refuseIfLost(KernelEvent::of(*letter).getTarget());
    }
    // Another core has written the letters, so many are prefetched at once to hide the wait for each.
    constexpr std::size_t lead = 24;
    for (std::size_t i = 0; i < std::min(letters.size(), lead * lead); i += cpu::cacheLineSize / sizeof(void*))
        cpu::prefetchToWrite(&letters[i]);
    for (const Event* letter : letters.first(std::min(lead, letters.size()))) cpu::prefetchToWrite(letter);

    FutureEventSet& events = partition_.getFES();
    for (std::size_t i = 0; i < letters.size(); ++i) {
        cpu::prefetchToWrite(letters[std::min(i + lead, letters.size() - 1)]);
        KernelEvent& delivery = KernelEvent::of(*letters[i]);
        letters[i] = makeReplacement(delivery.getKind());
        events.insert(&delivery);
    }
}

inline Event* PostOffice::makeReplacement(const detail::EventKind& kind) {
    // Up to 256 KiB of the smallest blocks, and less of the larger ones.
    if (surplus_[kind.sizeClass] < std::int64_t{4096} >> kind.sizeClass) [[likely]] {
        ++surplus_[kind.sizeClass];
        return nullptr;
    }
    return &partition_.getPool().make(kind, kind.sizeClass, nullptr, {}, {}, KernelEvent::Dead);
}

void PostOffice::encodeMessage(Event& letter, std::string& bytes) {
    const auto [type, message] = letter.getMessage();
    if (type->isPlainData) {
        bytes.append(static_cast<const char*>(message), type->size);
    } else {
        type->encode(bytes, message);
    }
}

void PostOffice::receive(Port& input, SimTime time, Priority priority, OrderKey order, std::string_view& bytes) {
    const auto to = detail::Destination::of(input);
    // This gives the event the kind that local messages have, as the processor mispredicts calls of mixed kinds.
    const detail::EventKind& kind = schedulesAcross_ ? *to.kind->lateBound : *to.kind;
    KernelEvent& delivery = partition_.getPool().make(kind, kind.sizeClass, &input, time, priority, to.tag);
    delivery.setOrderKey(order);

    const auto [type, message] = delivery.getMessage();
    if (!type->isPlainData) type->construct(message);
    partition_.getFES().insert(&delivery);
    if (!type->isPlainData) return type->shape->decode(bytes, message);
    std::memcpy(message, bytes.data(), type->size);
    bytes.remove_prefix(type->size);
}

void PostOffice::turnOver() {
    discard(earlierOutboxes_);
    outboxes_.swap(earlierOutboxes_);
    // Another process has its own copy of each input, and may go on sending to that.
    if (!spansProcesses_) lostInputs_.clear();
}

void PostOffice::discard(std::vector<Outbox>& outboxes) {
    for (Outbox& outbox : outboxes) {
        for (Event* entry : outbox.getLetters()) {
            if (entry == nullptr) continue;
            KernelEvent& block = KernelEvent::of(*entry);
            const unsigned sizeClass = block.getKind().sizeClass;
            ++surplus_[sizeClass];
            block.has(KernelEvent::Dead) ? partition_.getPool().release(block, sizeClass)
                                         : partition_.getPool().discard(block);
        }
        outbox.count = 0;
    }
}

void PostOffice::discardAll() {
    discard(outboxes_);
    discard(earlierOutboxes_);
}

}  // namespace tickwork
