#include "fingerprint.h"

#include "network.h"

#include <strings.h>

namespace tickwork::detail {
namespace {

const Option recordFingerprintOption{{.name = "record-fingerprint",
                                      .type = OptionType::Bool,
                                      .defaultValue = "false",
                                      .doc = "Compute a hash of every module's events, the same under any scheduler."}};
const Option expectedFingerprintOption{
    {.name = "fingerprint", .type = OptionType::String, .doc = "Fail the run unless its fingerprint is this one."}};

/// Part of what users keep in their ini files: a change here changes every fingerprint.
class EventHash {
public:
    explicit EventHash(std::uint64_t state) : state_(state) {}

    void add(std::uint64_t word) {
        state_ = (state_ + word + 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9;
        state_ = (state_ ^ state_ >> 31) * 0x94D049BB133111EB;
        state_ ^= state_ >> 29;
    }
    void add(std::string_view bytes) {
        add(bytes.size());
        while (!bytes.empty()) {
            std::uint64_t word = 0;
            takeBytes(bytes, &word, std::min(bytes.size(), sizeof word));
            add(word);
        }
    }
    std::uint64_t get() const { return state_; }

private:
    std::uint64_t state_;
};

}  // namespace

std::unique_ptr<Fingerprint> Fingerprint::makeIfNeeded(const Config& config) {
    const bool isNeeded = *config.getBool(recordFingerprintOption) || config.getString(expectedFingerprintOption);
    return isNeeded ? std::make_unique<Fingerprint>() : nullptr;
}

std::uint64_t hashText(std::uint64_t state, std::string_view text) {
    EventHash hash{state};
    hash.add(text);
    return hash.get();
}

std::uint64_t hashEvent(std::uint64_t state, Event& event) {
    EventHash hash{state};
    hash.add(static_cast<std::uint64_t>(event.getArrivalTime().ticks()));
    hash.add(static_cast<std::uint64_t>(event.getArrivalTime().ticks() >> 64));
    hash.add(static_cast<std::uint64_t>(event.getPriority().value));
    if (const Port* port = event.getPort()) {
        hash.add(port->getName());
        hash.add(static_cast<std::uint64_t>(port->getIndex()));
        if (const MessageView message = event.getMessage(); message.type->isHashed) {
            thread_local std::string bytes;
            bytes.clear();
            message.type->encode(bytes, message.data);
            hash.add(bytes);
        }
    }
    return hash.get();
}

void Fingerprint::eventStarting(Event& event, const Partition& /*partition*/) {
    std::uint64_t& state = Network::getExtras(*event.getModule()).fingerprint;
    state = hashEvent(state, event);
}

void Fingerprint::include(const Module& module) {
    const std::uint64_t state = Network::getExtras(module).fingerprint;
    if (state != 0) add(hashText(state, module.getFullPath()));
}

std::string Fingerprint::str() const { return fmt::format("{:016x}", getSum()); }

void Fingerprint::verify(const Config& config) const {
    const std::optional<std::string> expected = config.getString(expectedFingerprintOption);
    if (!expected || strcasecmp(expected->c_str(), str().c_str()) == 0) return;
    config.find(expectedFingerprintOption)->fail(fmt::format("fingerprint mismatch: this run's is {}", str()));
}

}  // namespace tickwork::detail
