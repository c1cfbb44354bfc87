#include <tickwork/detail/handler.h>
#include <tickwork/embedding/results.h>
#include <tickwork/extension/checkpoints.h>
#include <tickwork/extension/descriptor.h>
#include <tickwork/runner/checkpoint_check.h>

#include <filesystem>

namespace tickwork {
namespace {

/// A thing that a module does. It is put into words only if it differs, as that costs many times as much as an event.
struct Deed {
    static Deed of(std::string module, std::string_view verb, Event& event) {
        const MessageView message = event.getMessage();
        Deed deed{std::move(module), std::string{verb},      event.getModule()->getFullPath(),
                  event.getName(),   event.getArrivalTime(), event.getPriority().value,
                  message.type};
        if (message.type != nullptr && message.type->encode != nullptr) message.type->encode(deed.bytes, message.data);
        return deed;
    }

    std::string describe() const {
        if (calls) return fmt::format("{} returns after {} scheduling calls", module, *calls);
        if (target.empty()) return fmt::format("{} {}", module, verb);
        std::string text = fmt::format("{} {} {}.{} for t={}", module, verb, target, handler, time);
        if (type == nullptr) return text;
        std::string_view rest = bytes;
        return text + " with " +
               (type->encode != nullptr ? AnyMessage::decode(*type, rest).view().str() : type->getName());
    }

    friend bool operator==(const Deed&, const Deed&) = default;

    std::string module;
    std::string verb = {};
    std::string target = {};
    std::string handler = {};
    SimTime time = {};
    int priority = 0;
    const MessageType* type = nullptr;
    std::string bytes = {};
    std::optional<std::uint64_t> calls = {};
};

/// Notes what a simulation does within one step.
class CheckedRun final : EventObserver {
public:
    CheckedRun(const Config& config, const std::function<void(Simulation&)>& build) : simulation(config) {
        simulation.getCheckpoints().switchOff();
        build ? build(simulation) : static_cast<void>(simulation.build());
    }
    void watch() { simulation.addObserver(this); }
    /// False at the end. An error is a deed like any other.
    bool step() try {
        deeds.clear();
        return simulation.step() == StopReason::Reached;
    } catch (const Error& error) {
        deeds.push_back({running_, fmt::format("fails: {}", error.what())});
        return false;
    }

    std::vector<Deed> deeds;
    Simulation simulation;

private:
    void eventStarting(Event& event, const Partition& partition) override {
        running_ = event.getModule()->getFullPath();
        callsBefore_ = partition.countCalls();
        deeds.push_back(Deed::of(running_, "has the event", event));
    }
    void messageSent(const Module& sender, Event& delivery, const Partition& /*partition*/) override {
        deeds.push_back(Deed::of(sender.getFullPath(), "sends to", delivery));
    }
    void eventEnded(const Partition& partition) override {
        deeds.push_back({.module = running_, .calls = partition.countCalls() - callsBefore_});
    }

    std::string running_;
    std::uint64_t callsBefore_ = 0;
};

std::optional<std::string> compareDeeds(const CheckedRun& straight, const CheckedRun& restored) {
    const auto [ours, theirs] = std::ranges::mismatch(straight.deeds, restored.deeds);
    if (ours == straight.deeds.end() && theirs == restored.deeds.end()) return std::nullopt;
    const Deed none{"it", "does nothing more"};
    const Deed& a = ours != straight.deeds.end() ? *ours : none;
    const Deed& b = theirs != restored.deeds.end() ? *theirs : none;
    // Of two different events, the earlier is the one that the other run lacks.
    const bool isRestoredsOwn =
        &a == &none || (&b != &none && restored.simulation.getTime() < straight.simulation.getTime());
    return fmt::format("{} differs at event #{}\n  straight through: {}\n  restored:         {}",
                       (isRestoredsOwn ? b : a).module, straight.simulation.getEventNumber(), a.describe(),
                       b.describe());
}

std::optional<std::string> compareFinalResults(const ResultData& straight, const ResultData& restored) {
    const auto bytesOf = [](const auto& value) {
        std::string bytes;
        encode(bytes, value);
        return bytes;
    };
    const auto isSame = [&](const auto& a, const auto& b) {
        return a.first == b.first && bytesOf(a.second) == bytesOf(b.second);
    };
    // From the last, as the network's own results may be pooled from those of the module at fault.
    const auto [ours, theirs] = std::mismatch(straight.modules.rbegin(), straight.modules.rend(),
                                              restored.modules.rbegin(), restored.modules.rend(), isSame);
    if (ours == straight.modules.rend() && theirs == restored.modules.rend()) return std::nullopt;
    const bool isOurs = theirs == restored.modules.rend() ||
                        (ours != straight.modules.rend() && !NaturalOrder{}(ours->first, theirs->first));
    return fmt::format("{} differs in its results, though all events are the same", (isOurs ? ours : theirs)->first);
}

}  // namespace

std::optional<std::string> checkCheckpoint(const Config& config, SimTime at,
                                           const std::function<void(Simulation&)>& build) {
    std::string folder = std::filesystem::temp_directory_path() / "tickwork-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr) os::throwCallFailed("mkdtemp", errno);
    const detail::Finally remove{[&] {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }};

    CheckedRun straight{config, build};
    straight.simulation.getResults().setVectorRetention(VectorRetention::Thinned);
    if (straight.simulation.runUntil(at) != StopReason::Reached) {
        throw Error(fmt::format("nothing is left to check after t={}: {}", at, straight.simulation.describeStop()));
    }
    straight.simulation.save(folder + "/check.state");
    CheckedRun restored{config, build};
    restored.simulation.getResults().setVectorRetention(VectorRetention::Thinned);
    restored.simulation.restore(folder + "/check.state");

    straight.watch();
    restored.watch();
    for (bool goesOn = true; goesOn;) {
        goesOn = straight.step();
        restored.step();
        if (auto difference = compareDeeds(straight, restored)) return difference;
    }
    if (straight.simulation.hasFailed()) throw Error("the model " + straight.deeds.back().verb);
    std::array<ResultData, 2> results;
    for (std::size_t i = 0; CheckedRun * run : {&straight, &restored}) {
        run->simulation.finish();
        results.at(i) = run->simulation.getResults().getData();
        for (auto& [path, recorded] : results.at(i++).modules) {
            for (VectorResult& vector : recorded.vectors) vector.thin();
        }
    }
    return compareFinalResults(results[0], results[1]);
}

}  // namespace tickwork
