#include "result_reader.h"

#include <tickwork/config/error.h>
#include <tickwork/config/input_cache.h>

#include "omnetpp_writers.h"

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "number_text.h"

namespace tickwork::detail {
namespace {

using LineTokens = std::vector<std::string>;

template <class Number>
Number parseResultNumber(std::string_view text, auto... base) {
    if (const auto number = parseNumberText<Number>(text, base...)) return *number;
    throw Error(fmt::format("'{:.40}' is no number", text));
}

void splitResultLine(std::string_view line, LineTokens& tokens) {
    tokens.clear();
    const auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (isBlank(line[i])) continue;
        std::string& token = tokens.emplace_back();
        if (line[i] != '"') {
            token = std::string_view{line.begin() + i, std::find_if(line.begin() + i, line.end(), isBlank)};
            i += token.size();
            continue;
        }
        for (++i; line.at(i) != '"'; ++i) {
            const char escape = line[i] == '\\' ? line.at(++i) : '\0';
            if (escape == 'x') {
                token += static_cast<char>(parseResultNumber<int>(line.substr(i + 1, 2), 16));
                i += 2;
            } else {
                token += escape == 'n' ? '\n' : escape == 'r' ? '\r' : escape == 't' ? '\t' : line[i];
            }
        }
    }
}

void forEachResultLine(const std::string& path, const auto& take) {
    std::ifstream file{path};
    if (!file) throw Error(fmt::format("cannot read '{}'", path));
    LineTokens tokens;
    std::size_t number = 0;
    for (std::string line; std::getline(file, line);) try {
            ++number;
            if (file.eof()) throw Error("the file is cut short");
            splitResultLine(line, tokens);
            if (!tokens.empty()) take(tokens);
        } catch (const std::out_of_range&) {
            throw Error(fmt::format("{}:{}: the line is incomplete, or names nothing that came before", path, number));
        } catch (const Error& error) {
            throw Error(fmt::format("{}:{}: {}", path, number, error.what()));
        }
}

/// The lines of a header that tell the runs of a study apart.
std::string pickLinesOfRun(std::istream&& header) {
    constexpr std::string_view starts[] = {"attr configname ", "attr repetition ", "attr seedset ", "itervar "};
    std::string picked;
    for (std::string line; std::getline(header, line) && !line.empty();) {
        if (std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); }))
            picked += line + '\n';
    }
    return picked;
}

void setHistogramField(HistogramResult& histogram, const std::string& name, double value) {
    using H = HistogramResult;
    static const std::map<std::string, double H::*> fields{{"mean", &H::mean},
                                                           {"stddev", &H::stddev},
                                                           {"min", &H::min},
                                                           {"max", &H::max},
                                                           {"sum", &H::sum},
                                                           {"sqrsum", &H::squaredSum},
                                                           {"weights", &H::weight},
                                                           {"weightedSum", &H::sum},
                                                           {"sqrSumWeights", &H::squaredWeights},
                                                           {"weightedSqrSum", &H::squaredSum}};
    if (name == "count") {
        histogram.count = static_cast<std::int64_t>(std::clamp(value, 0.0, 0x1p62));
        histogram.weight = histogram.squaredWeights = value;
        return;
    }
    histogram.*fields.at(name) = value;
    histogram.isWeighted |= name == "weights";
}

/// True if the file at `path` is complete and from the same run as the .sca file. Also true if there is no path, or if
/// it names a device, which keeps nothing to check.
bool isWholeBeside(const FileStamp& scalars, const std::optional<std::string>& path) {
    if (!path || std::filesystem::is_other(*path)) return true;
    const std::optional<FileStamp> stamp = FileStamp::read(*path);
    return stamp && stamp->isComplete && stamp->dateTime == scalars.dateTime;
}

}  // namespace

StoredRun judgeStoredRun(const ResultPaths& paths, const Config& run, const std::string& settingsId) {
    if (!paths.scalars || !std::filesystem::is_regular_file(*paths.scalars)) return StoredRun::Incomplete;
    const std::optional<FileStamp> stamp = FileStamp::read(*paths.scalars);
    if (!stamp || !(stamp->isComplete || stamp->isPartial)) return StoredRun::Incomplete;
    const std::string header = formatRunHeader(run, RunStamp{run, settingsId});
    if (pickLinesOfRun(std::ifstream{*paths.scalars}) != pickLinesOfRun(std::istringstream{header})) {
        return StoredRun::Incomplete;
    }

    const std::filesystem::path folder = std::filesystem::path{*paths.scalars}.parent_path();
    bool hasSameSettings = stamp->settingsId == settingsId;
    bool hasNoVectors = false;
    bool isOutdated = false;
    std::ifstream file{*paths.scalars};
    LineTokens tokens;
    // The last line of a file that is cut may be half a one.
    for (std::string line; std::getline(file, line) && !file.eof();) {
        hasNoVectors = hasNoVectors || line == "# no vectors";
        hasSameSettings = hasSameSettings || (line.starts_with(settingsMark) && line.ends_with(settingsId));
        // A client may have changed the run, and the files do not record that. So such a run is always done again.
        if (line.starts_with("config control-socket ") || line.starts_with("config control-descriptor ")) {
            return StoredRun::Incomplete;
        }
        if (!line.starts_with("# read ")) continue;
        splitResultLine(line, tokens);
        isOutdated = isOutdated || tokens.size() != 4 || InputCache::findDigest(folder / tokens[2]) != tokens[3];
    }
    if (!hasSameSettings) return StoredRun::Incomplete;
    if (isOutdated) return StoredRun::Outdated;
    const bool isWhole = stamp->isComplete && (hasNoVectors || isWholeBeside(*stamp, paths.vectors)) &&
                         isWholeBeside(*stamp, paths.csv) && isWholeBeside(*stamp, paths.trace) &&
                         (!paths.activities || std::filesystem::exists(*paths.activities));
    return isWhole ? StoredRun::Complete : StoredRun::Incomplete;
}

void readScalarFile(const std::string& path, Results& results) {
    std::string module;
    std::optional<ScalarResult> scalar;
    std::optional<HistogramResult> histogram;
    const auto recordLast = [&] {
        if (scalar) results.recordScalar(module, scalar->name, scalar->value, scalar->unit);
        if (histogram && histogram->bins.size() > 1) {
            // The first line is the underflow, and the last the overflow.
            histogram->underflow = histogram->bins.front();
            histogram->overflow = histogram->bins.back();
            histogram->bins = {histogram->bins.begin() + 1, histogram->bins.end() - 1};
            histogram->edges.erase(histogram->edges.begin());
        }
        if (histogram) results.recordHistogram(module, std::move(*histogram));
        scalar.reset();
        histogram.reset();
    };
    forEachResultLine(path, [&](const LineTokens& tokens) {
        const std::string& keyword = tokens[0];
        if (keyword == "scalar" || keyword == "statistic" || keyword == "par") {
            recordLast();
            module = tokens.at(1);
        }
        if (keyword == "scalar") scalar = {tokens.at(2), {}, parseResultNumber<double>(tokens.at(3))};
        if (keyword == "statistic") histogram.emplace().name = tokens.at(2);
        if (keyword == "attr" && tokens.at(1) == "unit" && (scalar || histogram))
            (scalar ? scalar->unit : histogram->unit) = tokens.at(2);
        if (keyword == "field" && histogram)
            setHistogramField(*histogram, tokens.at(1), parseResultNumber<double>(tokens.at(2)));
        if (keyword == "bin" && histogram) {
            histogram->edges.push_back(parseResultNumber<double>(tokens.at(1)));
            histogram->bins.push_back(parseResultNumber<double>(tokens.at(2)));
        }
    });
    recordLast();
}

std::optional<SimTime> readVectorFile(const std::string& path, Results& results) {
    std::map<std::string, VectorBatch> byId;
    VectorBatch* current = nullptr;
    std::optional<SimTime> latest;
    const auto turnTo = [&](VectorBatch* next) {
        if (current != nullptr) {
            current->vector.count = std::ssize(current->vector.samples);
            results.recordVector(*current);
            current->vector.samples = std::vector<VectorSample>{};
        }
        current = next;
    };
    forEachResultLine(path, [&](const LineTokens& tokens) {
        if (tokens[0] == "vector") {
            turnTo(&byId[tokens.at(1)]);
            current->modulePath = tokens.at(2);
            current->vector.name = tokens.at(3);
            current->vector.hasEventNumbers = false;
        } else if (tokens[0] == "attr" && current != nullptr) {
            if (tokens.at(1) == "unit") current->vector.unit = tokens.at(2);
            current->vector.holdsValue |= tokens[1] == "interpolationmode";
        } else if (std::isdigit(tokens[0].c_str()[0] & 0xFF) != 0) {
            constexpr std::size_t largestBatch = 4096;
            VectorBatch& batch = byId.at(tokens[0]);
            if (&batch != current || batch.vector.samples.size() == largestBatch) turnTo(&batch);
            const auto time =
                SimTime::fromTicks(Value::parseNumber(tokens.at(tokens.size() - 2) + 's').toPicoseconds());
            batch.vector.samples.push_back({time, parseResultNumber<double>(tokens.back())});
            latest = std::max(latest.value_or(time), time);
        }
    });
    turnTo(nullptr);
    return latest;
}

}  // namespace tickwork::detail
