#include "omnetpp_writers.h"

#include <sys/stat.h>
#include <tickwork/config/input_cache.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/model/param.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>

#include "number_text.h"
#include "result_paths.h"
#include "settings_id.h"

namespace tickwork::detail {
namespace {

const Option scalarPrecisionOption{{.name = "output-scalar-precision",
                                    .type = OptionType::Integer,
                                    .doc = "Significant digits in the .sca file. Unless set, numbers are exact."}};
const Option vectorPrecisionOption{{.name = "output-vector-precision",
                                    .type = OptionType::Integer,
                                    .doc = "Significant digits in the .vec file. Unless set, numbers are exact."}};
const Option paramRecordingOption{{.name = "param-recording",
                                   .type = OptionType::Bool,
                                   .defaultValue = "true",
                                   .doc = "Whether a parameter's value goes into the .sca file.",
                                   .perObject = true}};

/// It is padded to the length of the longest status, which will overwrite it.
constexpr std::string_view runningStatus = "running ";

const auto programStart = std::chrono::system_clock::now();

/// A file that has been written since the program started is taken for an output of the model.
bool isOlderThanProgram(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           std::chrono::seconds{status.st_ctim.tv_sec} + std::chrono::nanoseconds{status.st_ctim.tv_nsec} <
               programStart.time_since_epoch();
}

constexpr bool isBlankOrControl(char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\x7f'; }

void appendOmnetppToken(std::string& out, std::string_view token) {
    // A table and no early exit make this loop several times as fast.
    static constexpr std::array needsQuotes = [] {
        std::array<bool, 256> table{};
        for (std::size_t c = 0; c < table.size(); ++c) table[c] = isBlankOrControl(static_cast<char>(c));
        table['"'] = table['\\'] = table['\''] = true;
        return table;
    }();
    bool isQuoted = token.empty();
    for (const char c : token) isQuoted |= needsQuotes[static_cast<unsigned char>(c)];
    if (!isQuoted) {
        out += token;
        return;
    }
    constexpr std::string_view special = "\"\\\n\r\t";
    constexpr std::string_view escapes = "\"\\nrt";
    out += '"';
    for (const char c : token) {
        if (const std::size_t index = special.find(c); index != std::string_view::npos) {
            out += {'\\', escapes[index]};
        } else if (c != ' ' && isBlankOrControl(c)) {
            out += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
        } else {
            out += c;
        }
    }
    out += '"';
}

constexpr std::size_t longestToken = 32'000;

/// OMNeT++ reads through a fixed buffer, and gives up on the whole file at a line that does not fit. So a very long
/// token gives way to a string that says so, and follows in comments, piece by piece.
void appendOmnetppLine(std::string& out, std::string_view keyword, std::initializer_list<std::string_view> tokens) {
    constexpr std::size_t pieceSize = 4'000;
    std::string comments;
    out += keyword;
    for (std::string_view token : tokens) {
        const std::size_t start = (out += ' ').size();
        appendOmnetppToken(out, token);
        if (out.size() - start <= longestToken) continue;
        out.resize(start);
        appendOmnetppToken(out, fmt::format("\"{} bytes with checksum {}, given in the comments below\"", token.size(),
                                            formatChecksum(token)));
        while (!token.empty()) {
            // Text that is no UTF-8 may have no place to cut at.
            const std::size_t size = std::max(startOfText(token, pieceSize).size(), std::size_t{1});
            appendOmnetppToken(comments += "# ", token.substr(0, size));
            comments += '\n';
            token.remove_prefix(size);
        }
    }
    (out += '\n') += comments;
}

void appendUnitAttribute(std::string& out, std::string_view unit) {
    if (!unit.empty()) appendOmnetppLine(out, "attr unit", {unit});
}

/// A module has dozens of scalars, so the parts that their lines share are put together once.
void appendScalarLines(std::string& out, std::string_view path, std::span<const ScalarResult> scalars, int digits) {
    std::string start = "scalar ";
    appendOmnetppToken(start, path);
    std::string_view unit;
    std::string unitLine;
    for (const ScalarResult& scalar : scalars) {
        char number[longestNumberText + 2] = " ";
        char* const end = putNumber(number + 1, scalar.value, digits);
        // An escape makes at most four bytes of one.
        if (start.size() + 4 * scalar.name.size() < longestToken) {
            appendOmnetppToken((out += start) += ' ', scalar.name);
            *end = '\n';
            out.append(number, static_cast<std::size_t>(end + 1 - number));
        } else {
            appendOmnetppLine(out, "scalar", {path, scalar.name, {number + 1, end}});
        }
        if (scalar.unit.empty()) continue;
        if (std::exchange(unit, scalar.unit) != scalar.unit) appendUnitAttribute(unitLine.erase(), unit);
        out += unitLine;
    }
}

/// For the tokens that OMNeT++'s indexer copies without quotes.
std::string withoutBlanks(std::string text) {
    std::replace_if(text.begin(), text.end(), isBlankOrControl, '_');
    return text;
}

/// OMNeT++ reads the digits of a time into 64 bits, so decimals are dropped from 106 days on, as far as needed. Their
/// number depends on the whole seconds alone, which keeps times from falling.
SimTime fitToOmnetpp(SimTime time) {
    constexpr Ticks largest = std::numeric_limits<std::int64_t>::max();
    if (time.ticks() >= 0 && time.ticks() < largest - ticksPerSecond) [[likely]] {
        return time;
    }
    const Ticks nextSecond = ((time.ticks() < 0 ? -time.ticks() : time.ticks()) / ticksPerSecond + 1) * ticksPerSecond;
    Ticks step = 1;
    while (step < ticksPerSecond && nextSecond / step > largest) step *= 10;
    return SimTime::fromTicks(time.ticks() / step * step);
}

}  // namespace

std::string formatRunHeader(const Config& run, const RunStamp& stamp) {
    std::string header = "version 3\n";
    appendOmnetppLine(header, "run", {withoutBlanks(stamp.runId)});
    header.append("attr status ").append(runningStatus) += '\n';
    appendOmnetppLine(header, "attr settingsid", {stamp.settingsId});
    for (const std::string_view name : {"configname", "datetime", "datetimef", "experiment", "inifile", "iterationvars",
                                        "iterationvarsd", "iterationvarsf", "measurement", "network", "processid",
                                        "repetition", "replication", "resultdir", "runnumber", "seedset"}) {
        appendOmnetppLine(header, "attr", {name, run.variable(name)});
    }
    for (const Variable& variable : run.iterationVariables()) {
        if (variable.name != "repetition") appendOmnetppLine(header, "itervar", {variable.name, variable.value});
    }
    for (const Entry& entry : run.entries())
        appendOmnetppLine(header, "config", {withoutBlanks(entry.key), entry.value});
    return header += '\n';
}

OmnetppWriter::OmnetppWriter(std::string path, const std::string& header, const Config& config, const Option& precision)
    : ResultWriter(std::move(path), header), statusOffset_(header.find(runningStatus)) {
    const auto digits = config.getInteger(precision);
    if (digits && *digits < 1) config.find(precision)->fail("a number needs at least one digit");
    if (digits && *digits < std::numeric_limits<double>::max_digits10) digits_ = static_cast<int>(*digits);
}

void OmnetppWriter::seal(bool isPartial) {
    if (getFile()->isStream()) return getFile()->append(fmt::format("# status {}\n", nameStatus(isPartial)));
    getFile()->overwrite(static_cast<off_t>(statusOffset_),
                         fmt::format("{:{}}", nameStatus(isPartial), runningStatus.size()));
}

ScalarWriter::ScalarWriter(std::string path, const std::string& header, Simulation& simulation, const RunStamp& stamp)
    : OmnetppWriter(std::move(path), header, simulation.getConfig(), scalarPrecisionOption),
      simulation_(simulation),
      hasSettingsId_(!stamp.settingsId.empty()) {
    for (const InputFile& file : listFilesOfOptions(simulation)) inputDigests_[file.path] = file.digest;
}

void ScalarWriter::finish() {
    const ResultData& data = simulation_.getResults().getData();
    if (getFile()->isStream()) appendOmnetppLine(lines_, "attr status", {nameStatus(data.partialReason.has_value())});
    if (data.partialReason) appendOmnetppLine(lines_, "attr reason", {*data.partialReason});
    add(lines_);
    for (const auto& [path, results] : data.modules) {
        lines_.clear();
        appendScalarLines(lines_, path, results.scalars, digits_);
        for (const HistogramResult& histogram : results.histograms) addHistogram(path, histogram);
        add(lines_);
    }
    if (const Module* network = simulation_.getNetwork()) {
        addParameters(*network);
        addInputFiles(*network);
    }
    if (!hasSettingsId_) add(fmt::format("{}{}\n", settingsMark, computeSettingsId(simulation_.getConfig())));
    if (hasNoVectors_) add("# no vectors\n");
    add(endOfFileMark);
    flush();
}

/// The model's own code may have read a file that a parameter names.
void ScalarWriter::noteFilesIn(const Value& value) {
    if (value.type() == Value::Type::List) {
        for (const Value& item : value.toList()) noteFilesIn(item);
    }
    if (value.type() != Value::Type::String) return;
    const auto [text, isNew] = textsOfParameters_.insert(std::string{value.toString()});
    if (!isNew || !isOlderThanProgram(*text)) return;
    if (const auto digest = InputCache::findDigest(*text)) {
        inputDigests_[std::filesystem::absolute(*text).lexically_normal()] = *digest;
    }
}

/// The paths are relative, so that a project can move together with its results.
void ScalarWriter::addInputFiles(const Module& network) {
    for (const InputFile& file : getInputCache(network).listFiles()) inputDigests_[file.path] = file.digest;
    if (inputDigests_.empty()) return;
    std::error_code error;
    const std::filesystem::path folder = canonical(std::filesystem::path{getLocation()}.parent_path(), error);
    lines_.clear();
    for (const auto& [path, digest] : inputDigests_) {
        const std::filesystem::path relative = std::filesystem::path{path}.lexically_proximate(folder);
        appendOmnetppLine(lines_, "# read", {error ? path : relative.native(), digest});
    }
    add(lines_);
}

void ScalarWriter::addParameters(const Module& module) {
    const Config& config = simulation_.getConfig();
    std::string path;
    lines_.clear();
    module.forEachMember([&](Member& member) {
        if (member.getKind() != MemberKind::Parameter) return;
        const auto& parameter = static_cast<const Parameter&>(member);
        if (!parameter.isVolatile()) noteFilesIn(parameter.getValue());
        if (config.isSetAnywhere(paramRecordingOption) &&
            !*config.getBool(paramRecordingOption, member.getFullPath())) {
            return;
        }
        if (path.empty()) path = module.getFullPath();
        appendOmnetppLine(lines_, "par", {path, member.getName(), parameter.str()});
    });
    add(lines_);
    module.forEachChild([this](Module& child) { addParameters(child); });
}

void ScalarWriter::addHistogram(std::string_view modulePath, const HistogramResult& histogram) {
    const auto addField = [this](std::string_view name, double value) {
        appendOmnetppLine(lines_, "field", {name, numberText(value, digits_)});
    };
    const auto addBin = [this](double edge, double weight) {
        appendOmnetppLine(lines_, "bin", {numberText(edge), numberText(weight, digits_)});
    };
    appendOmnetppLine(lines_, "statistic", {modulePath, histogram.name});
    appendOmnetppLine(lines_, "field count", {std::to_string(histogram.count)});
    addField("mean", histogram.mean);
    addField("stddev", histogram.stddev);
    addField("min", histogram.min);
    addField("max", histogram.max);
    if (histogram.isWeighted) {
        addField("weights", histogram.weight);
        addField("weightedSum", histogram.sum);
        addField("sqrSumWeights", histogram.squaredWeights);
        addField("weightedSqrSum", histogram.squaredSum);
    } else {
        addField("sum", histogram.sum);
        addField("sqrsum", histogram.squaredSum);
    }
    appendUnitAttribute(lines_, histogram.unit);
    if (histogram.edges.empty()) return;
    addBin(-std::numeric_limits<double>::infinity(), histogram.underflow);
    for (std::size_t i = 0; i < histogram.bins.size(); ++i) addBin(histogram.edges[i], histogram.bins[i]);
    addBin(histogram.edges.back(), histogram.overflow);
}

VectorWriter::VectorWriter(std::string path, const std::string& header, const Config& config)
    : OmnetppWriter(std::move(path), header, config, vectorPrecisionOption) {}

VectorWriter::Known& VectorWriter::lookUp(const VectorBatch& batch) {
    const VectorResult& vector = batch.vector;
    const std::lock_guard lock{mutex_};
    const auto [entry, isNew] = vectors_.try_emplace({batch.modulePath, vector.name}, Known{vectorCount_, {}});
    Known& known = entry->second;
    if (isNew) {
        ++vectorCount_;
        appendOmnetppLine(
            known.declaration, "vector",
            {std::to_string(known.id), batch.modulePath, vector.name, vector.hasEventNumbers ? "ETV" : "TV"});
        appendUnitAttribute(known.declaration, vector.unit);
        if (vector.holdsValue) known.declaration += "attr interpolationmode sample-hold\n";
    }
    return known;
}

void VectorWriter::write(const VectorBatch& batch) {
    Known& known = lookUp(batch);
    // A declaration between two lines of another vector breaks OMNeT++'s index, so one with no samples waits.
    if (!batch.vector.samples.empty()) writeSamples(batch, known);
    if (!batch.isLast) return;

    const std::lock_guard lock{mutex_};
    hasEmptyVector_ |= !known.declaration.empty();
    emptyOnes_ += known.declaration;
    if (latest_ == &known) latest_ = nullptr;
    vectors_.erase({batch.modulePath, batch.vector.name});
    if (latest_ == nullptr) declareEmptyOnesIfMany();
}

void VectorWriter::declareEmptyOnesIfMany() {
    if (constexpr std::size_t many = 64 << 10; emptyOnes_.size() > many) add(std::exchange(emptyOnes_, {}));
}

void VectorWriter::writeSamples(const VectorBatch& batch, Known& known) {
    // Formatting is nearly all of the work, and partitions do it side by side.
    const std::string id = std::to_string(known.id) + '\t';
    const auto text = std::make_unique_for_overwrite<char[]>(batch.vector.samples.size() * 3 * longestNumberText);
    char* out = text.get();
    for (const VectorSample& sample : batch.vector.samples) {
        for (const char c : id) *out++ = c;
        if (batch.vector.hasEventNumbers) {
            out = putInteger(out, sample.eventNumber);
            *out++ = '\t';
        }
        out = putTime(out, fitToOmnetpp(sample.time));
        *out++ = '\t';
        out = putNumber(out, sample.value, digits_);
        *out++ = '\n';
    }

    const std::lock_guard lock{mutex_};
    if (std::exchange(latest_, &known) != &known) declareEmptyOnesIfMany();
    add(std::exchange(known.declaration, {}));
    add({text.get(), out});
}

void VectorWriter::finish() {
    add(emptyOnes_);
    for (const auto& entry : vectors_) {
        hasEmptyVector_ |= !entry.second.declaration.empty();
        add(entry.second.declaration);
    }
    if (!isEmpty()) add(endOfFileMark);
    flush();
}

}  // namespace tickwork::detail
