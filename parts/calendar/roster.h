#pragma once

#include <tickwork/model/table.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace tickwork::calendar {

/// The capacity of a resource at each date and time. Rows by weekday repeat each week. A row by date replaces them for
/// the time that it covers. Time that no row covers has a capacity of zero. Immutable.
class Roster {
public:
    /// Throws an Error that names the line if a row cannot be read, or overlaps another of its kind.
    explicit Roster(const Table& table);

    /// Reads the file, unless this or an earlier run of the study has.
    static std::shared_ptr<const Roster> read(const Module& reader, const std::string& path);

    std::int64_t getCapacityAt(DateTime time) const;
    /// The first later time at which the capacity is another, if there is one.
    std::optional<DateTime> findChangeAfter(DateTime time) const;
    /// True if all the shifts have dates, and none of them lies between the two times. Without `to` there is no end.
    bool hasOnlyDatesOutside(DateTime from, std::optional<DateTime> to) const;
    std::int64_t getGreatestCapacity() const { return greatestCapacity_; }

private:
    /// A capacity that holds from `start` until the next step. Without one, the weekly rows count.
    struct Step {
        Duration start;
        std::optional<std::int64_t> capacity;
    };

    std::vector<Step> weekly_;  ///< From the start of Monday. The first starts at zero, and each has a capacity.
    std::vector<Step> dated_;   ///< From firstMonday. The first starts before all dates.
    std::int64_t greatestCapacity_ = 0;
};

}  // namespace tickwork::calendar
