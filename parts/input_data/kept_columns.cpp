// Converting a long column takes longer than a short run does, so the values stay with their file.

#include <tickwork/config/input_cache.h>
#include <tickwork/model/encoding.h>
#include <tickwork/model/table.h>

#include <filesystem>
#include <system_error>
#include <typeinfo>

#include "input_data/csv_file.h"

namespace tickwork {
namespace csv {

/// A call of Table::column(), in a form that another process can repeat.
struct ColumnRequest {
    std::string path;
    bool hasHeader = true;
    std::optional<DateOrder> dateOrder;
    std::optional<DecimalMark> decimalMark;
    std::optional<LastRow> lastRow;
    std::string name;
    std::optional<std::int64_t> number;
    std::string unit;
    TICKWORK_FIELDS(path, hasHeader, dateOrder, decimalMark, lastRow, name, number, unit)
};

}  // namespace csv

namespace {

constexpr std::size_t fewestRowsToKeep = 32;

/// A study learns from the misses of a run what to prepare for the later ones. A Table may outlive its simulation's
/// cache, so the requests for columns are entered in this one, which holds nothing else.
InputCache& getRequestCache() {
    static auto* const cache = new InputCache;
    return *cache;
}

/// Does its work only where a study prepares for later runs, since the run that asks has the values already.
template <class T>
bool repeatRequest(InputCache& cache, const std::string& key) {
    if (&cache == &getRequestCache()) return false;
    std::string_view bytes = std::string_view{key}.substr(key.find(' ') + 1);
    const auto request = decode<csv::ColumnRequest>(bytes);
    // A pipe gives its bytes only once.
    if (std::error_code error; !std::filesystem::is_regular_file(request.path, error)) return false;
    const Table table{
        cache, request.path, {request.hasHeader, request.dateOrder, request.decimalMark, request.lastRow}};
    table.column<T>(request.number ? ColumnKey{*request.number} : ColumnKey{request.name}, request.unit);
    return true;
}

}  // namespace

template <csv::KeptValue T>
std::vector<T> Table::copyKeptColumn(ColumnKey key, std::string_view unit) const {
    const std::string_view path = file_->getSharedPath();
    if (path.empty() || keptRows_ || size() < fewestRowsToKeep) return convertColumn<T>(key, unit);
    std::string request = std::string{typeid(T).name()} + ' ';
    encode(request, csv::ColumnRequest{std::string{path}, options_.hasHeader, options_.dateOrder, options_.decimalMark,
                                       options_.lastRow, std::string{key.name}, key.number, std::string{unit}});
    const std::shared_ptr<const void> values = file_->keep(request, [&] {
        auto converted = std::make_shared<const std::vector<T>>(convertColumn<T>(key, unit));
        getRequestCache().getShared<bool, repeatRequest<T>>(request);
        return converted;
    });
    return *std::static_pointer_cast<const std::vector<T>>(values);
}

template std::vector<double> Table::copyKeptColumn(ColumnKey, std::string_view) const;
template std::vector<int> Table::copyKeptColumn(ColumnKey, std::string_view) const;
template std::vector<std::int64_t> Table::copyKeptColumn(ColumnKey, std::string_view) const;
template std::vector<Duration> Table::copyKeptColumn(ColumnKey, std::string_view) const;
template std::vector<DateTime> Table::copyKeptColumn(ColumnKey, std::string_view) const;

}  // namespace tickwork
