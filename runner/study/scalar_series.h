#pragma once

#include <tickwork/runner/run_summary.h>

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {

/// The values of each scalar, for one path or for a family of similar modules. A path has several values if a module
/// was deleted and another took its place. The result files hold them all, but a table has room for one.
class ScalarSeries {
public:
    /// The results must outlive it. `choices` has one for each of their scalars.
    void add(const ModuleResults& module, const std::vector<std::size_t>& choices);

    /// How many paths have that scalar, which one must.
    std::size_t countPaths(std::string_view name) const { return series_.at(findPlace(name)).paths; }
    bool isWhollyChosen(std::string_view name) const {
        return series_.at(findPlace(name)).choice != SummaryScalar::unchosen;
    }
    /// Appends one scalar for each name, in the order in which the names first came.
    void fold(const std::string& module, bool isFamily, std::vector<SummaryScalar>& scalars) const;

private:
    using Values = boost::container::small_vector<double, 1>;
    struct Series {
        std::string_view name;
        std::string_view unit = {};
        Values values = {};
        const ModuleResults* lastModule = nullptr;
        std::size_t paths = 0;
        std::size_t choice = 0;
    };

    void addSeries(std::string_view name);
    /// The number of series if none has that name.
    std::size_t findPlace(std::string_view name) const;
    /// Another figure of the same statistic, if each module recorded it.
    const Values* findBeside(const Series& series, std::string_view kind) const;
    Folding chooseFolding(const Series& series, bool isFamily) const;
    double combine(const Series& series, Folding folding) const;

    mutable std::string nameBeside_;  ///< A buffer for findBeside().
    std::vector<Series> series_;
    std::unordered_map<std::string_view, std::size_t> places_;  ///< Empty while a search is quicker.
};

}  // namespace tickwork::detail
