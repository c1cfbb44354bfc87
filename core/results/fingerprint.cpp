#include <tickwork/detail/handler.h>
#include <tickwork/extension/event_hash.h>

#include "fingerprint.h"
#include "module_extras.h"

#include <strings.h>

namespace tickwork::detail {
namespace {

const Option recordFingerprintOption{{.name = "record-fingerprint",
                                      .type = OptionType::Bool,
                                      .defaultValue = "false",
                                      .doc = "Compute a hash of every module's events, the same under any scheduler."}};
const Option expectedFingerprintOption{
    {.name = "fingerprint", .type = OptionType::String, .doc = "Fail the run unless its fingerprint is this one."}};

}  // namespace

std::unique_ptr<Fingerprint> Fingerprint::makeIfNeeded(const Config& config) {
    const bool isNeeded = *config.getBool(recordFingerprintOption) || config.getString(expectedFingerprintOption);
    return isNeeded ? std::make_unique<Fingerprint>() : nullptr;
}

void Fingerprint::eventStarting(Event& event, const Partition& /*partition*/) {
    std::uint64_t& state = extensionOf<ModuleHash>(*event.getModule()).state;
    bool& isCoding = isCodingFingerprint() = true;
    const Finally done{[&isCoding] { isCoding = false; }};
    state = hashEvent(state, event);
}

void Fingerprint::moduleFinished(const Module& module) {
    const auto* hash = findExtension<ModuleHash>(module);
    if (hash != nullptr && hash->state != 0) add(hashText(hash->state, module.getFullPath()));
}

std::string Fingerprint::str() const { return fmt::format("{:016x}", getSum()); }

void Fingerprint::verify(const Config& config) const {
    const std::optional<std::string> expected = config.getString(expectedFingerprintOption);
    if (!expected || strcasecmp(expected->c_str(), str().c_str()) == 0) return;
    config.find(expectedFingerprintOption)->fail(fmt::format("fingerprint mismatch: this run's is {}", str()));
}

}  // namespace tickwork::detail
