#include "csv_writer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "number_text.h"
#include "result_paths.h"

namespace tickwork::detail {
namespace {

constexpr std::array<std::string_view, 3> csvRunColumns{"config", "run", "repetition"};
constexpr std::array<std::string_view, 8> csvResultColumns{"type", "module", "name",  "unit",
                                                           "time", "value",  "lower", "upper"};
/// They come last, so that the columns of version 0.1 keep their places. No iteration variable can have these names.
constexpr std::string_view csvStampColumns = "runid,datetime,seedset,settings.id";

/// A cell with its comma. What a spreadsheet would run as a formula gets an apostrophe in front.
std::string csvCell(std::string_view text) {
    double number = 0;
    const bool isNumber = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    const bool isFormula = !isNumber && text.find_first_of("=+-@\t\r") == 0;
    const std::string cell = (isFormula ? "'" : "") + std::string{text};
    if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) return cell + ',';
    return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + "\",";
}

std::string csvHeading(const Config& run) {
    std::string heading = fmt::format("{},", fmt::join(csvRunColumns, ","));
    for (const Variable& variable : run.iterationVariables()) {
        if (variable.name == "repetition") continue;
        const bool isTaken = std::count(csvRunColumns.begin(), csvRunColumns.end(), variable.name) > 0 ||
                             std::count(csvResultColumns.begin(), csvResultColumns.end(), variable.name) > 0;
        heading += csvCell(isTaken ? variable.name + ".var" : variable.name);
    }
    return heading + fmt::format("{},{}\n", fmt::join(csvResultColumns, ","), csvStampColumns);
}

}  // namespace

CsvWriter::CsvWriter(std::string path, const Config& run, const RunStamp& stamp, const Results& results)
    : ResultWriter(std::move(path), csvHeading(run)),
      results_(results),
      runCells_(fmt::format("{}{},{},", csvCell(run.sectionName()), run.runNumber(), run.variable("repetition"))),
      endOfRow_(fmt::format(",{}{},{},{}\n", csvCell(stamp.runId), stamp.dateTime, stamp.seedSet, stamp.settingsId)) {
    for (const Variable& variable : run.iterationVariables()) {
        if (variable.name != "repetition") runCells_ += csvCell(toVariableText(variable.value));
    }
}

std::string CsvWriter::startRow(std::string_view type, std::string_view module, std::string_view name,
                                std::string_view unit) const {
    return runCells_ + csvCell(type) + csvCell(module) + csvCell(name) + csvCell(unit);
}

void CsvWriter::write(const VectorBatch& batch) {
    const std::string start = startRow("vector", batch.modulePath, batch.vector.name, batch.vector.unit);
    std::string rows;
    for (const VectorSample& sample : batch.vector.samples) {
        char cells[2 * longestNumberText];
        char* end = putTime(cells, sample.time);
        *end++ = ',';
        rows.append(start).append(cells, putNumber(end, sample.value)).append(",,").append(endOfRow_);
    }
    const std::lock_guard lock{mutex_};
    add(rows);
}

void CsvWriter::finish() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    for (const auto& [path, results] : results_.getData().modules) {
        for (const ScalarResult& scalar : results.scalars) {
            add(fmt::format("{},{},,{}", startRow("scalar", path, scalar.name, scalar.unit), numberText(scalar.value),
                            endOfRow_));
        }
        for (const HistogramResult& histogram : results.histograms) {
            if (histogram.edges.empty()) continue;
            const std::string start = startRow("bin", path, histogram.name, histogram.unit);
            const auto addBin = [&](double weight, double lower, double upper) {
                add(fmt::format("{},{},{},{}{}", start, weight, lower, upper, endOfRow_));
            };
            addBin(histogram.underflow, -infinity, histogram.edges.front());
            for (std::size_t i = 0; i < histogram.bins.size(); ++i) {
                addBin(histogram.bins[i], histogram.edges[i], histogram.edges[i + 1]);
            }
            addBin(histogram.overflow, histogram.edges.back(), infinity);
        }
    }
    flush();
}

void CsvWriter::seal(bool isPartial) {
    getFile()->append(startRow("status", "", nameStatus(isPartial), "") + ",,," + endOfRow_);
}

}  // namespace tickwork::detail
