#pragma once

#include <tickwork/embedding/simulation.h>

#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "module_values.h"

namespace tickwork::control {

/// Keeps the latest events of a sequential run as JSON, with what each has sent and logged. docs/protocol.md gives the
/// form of an entry. It watches the run for as long as it exists.
class Journal final : private EventObserver {
public:
    struct Setting {
        std::uint64_t firstEvent = 0;  ///< The initialisation is event 0.
        /// Only events that deliver or send a matching message, or that resume a matching process, are kept.
        std::optional<Condition> filter = {};
        /// The oldest entries are dropped beyond either of these.
        std::size_t mostEntries = 4000;
        std::size_t mostBytes = 4 << 20;
        /// An entry names a module by its index in getPaths(), and not by its path.
        bool numbersModules = false;
    };

    Journal(Simulation& simulation, Setting setting, bool isBeforeInitialisation);
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal() override;

    /// Between two events: a JSON list of the last `most` entries from that event on.
    std::string read(std::uint64_t firstEvent, std::size_t most = SIZE_MAX);
    /// No event from this one on is missing, unless the filter has left it out.
    std::uint64_t getFirstEvent() const { return setting_.firstEvent; }
    /// Why the filter could not be tested on some event. Empty if it always could.
    std::string getError() const { return setting_.filter ? setting_.filter->getError() : ""; }
    const std::vector<std::string>& getPaths() const { return paths_; }

    /// The entry of an event that has not run yet, as far as it is known.
    static std::string describePending(Event& event, const Partition& partition);

private:
    struct Entry {
        std::uint64_t event;
        std::string json;
    };

    void eventStarting(Event& event, const Partition& partition) override;
    void messageSent(const Module& sender, Event& delivery, const Partition& partition) override;
    void moduleFinished(const Module& module) override { names_.erase(&module); }
    void addLine(const Module& module, LogLevel level, std::string_view text);
    /// An entry stays open until the next event, because modules that its event has added run after the handler.
    void closeEntry();
    const std::string& nameOf(const Module& module);

    Simulation& simulation_;
    Setting setting_;
    std::deque<Entry> entries_;
    std::size_t bytes_ = 0;
    std::optional<Entry> open_;
    bool isOpenWanted_ = false;
    std::string sends_;  ///< Those of the open entry, each followed by a comma. So are the lines.
    std::string lines_;
    std::unordered_map<const Module*, std::string> names_;  ///< As JSON.
    std::vector<std::string> paths_;
};

}  // namespace tickwork::control
