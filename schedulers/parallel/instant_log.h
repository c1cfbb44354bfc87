#pragma once

#include <tickwork/extension/partition.h>

#include <span>
#include <string>
#include <vector>

namespace tickwork::parallel {

/// The events that one partition has run in its current instant. When a module ends the run in the middle of an
/// instant, the log of its partition tells each of the others which of their own events came before that.
class InstantLog {
public:
    explicit InstantLog(const Partition& partition) : partition_(partition) {}

    /// For an event that is about to run.
    void add(const Event& event);
    void takeBack() { entries_.pop_back(); }
    /// An Error if the instant was too long to be logged, and the rest does not suffice.
    std::string toBytes() const;

    /// From now on, comesFirst() compares with that log.
    void follow(std::string_view bytes);
    /// True if a sequential run would have reached this partition's next event before the last one of that log. The
    /// event then counts as run.
    bool comesFirst(const Event& event);

private:
    struct Entry {
        int priority = 0;
        OrderKey key = 0;
        OrderKey firstChildKey = 0;  ///< The events that it schedules for this instant have keys from here on.
        std::size_t turn = 0;        ///< Its place among the events of both partitions.
        TICKWORK_FIELDS(priority, key, firstChildKey)
    };
    /// Those that were scheduled during the instant follow the others, in the order in which their parents ran.
    static auto sortKeyOf(const Entry& entry, std::span<const Entry> earlier);

    const Partition& partition_;
    SimTime instant_;
    bool isWhole_ = true;
    std::vector<Entry> entries_;
    std::vector<Entry> leaders_;
    std::size_t leadersRun_ = 0;
};

}  // namespace tickwork::parallel
