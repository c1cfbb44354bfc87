#include "vector_index.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <tickwork/config/error.h>
#include <tickwork/extension/pending_file.h>

#include <charconv>
#include <cmath>
#include <fstream>
#include <limits>
#include <utility>

#include "number_text.h"
#include "result_paths.h"

namespace tickwork::detail {
namespace {

/// An unbroken stretch of one vector's lines.
struct SampleBlock {
    /// Takes a line without its newline: the id, perhaps an event number, the time and the value, with tabs between.
    void add(std::string_view line) {
        const std::size_t endOfId = line.find('\t');
        const std::size_t startOfValue = line.rfind('\t') + 1;
        last = line.substr(endOfId + 1, startOfValue - endOfId - 2);
        if (count++ == 0) first = last;
        bytes += line.size() + 1;
        double value = 0;
        std::from_chars(line.data() + startOfValue, line.data() + line.size(), value);
        min = std::fmin(min, value);
        max = std::fmax(max, value);
        sum += value;
        squaredSum += value * value;
    }

    std::string describe() const {
        const std::size_t a = first.find('\t');
        const std::size_t b = last.find('\t');
        const std::string range = a == std::string::npos
                                      ? first + ' ' + last
                                      : fmt::format("{} {} {} {}", first.substr(0, a), last.substr(0, b),
                                                    first.substr(a + 1), last.substr(b + 1));
        return fmt::format("{}\t{} {} {} {} {} {} {} {}\n", id, offset, bytes, range, count, numberText(min),
                           numberText(max), numberText(sum), numberText(squaredSum));
    }

    std::string id = {};
    std::size_t offset = 0;
    std::size_t bytes = 0;
    std::size_t count = 0;
    std::string first = {};  ///< The columns between id and value.
    std::string last = {};
    double min = std::numeric_limits<double>::quiet_NaN();
    double max = std::numeric_limits<double>::quiet_NaN();
    double sum = 0;
    double squaredSum = 0;
};

}  // namespace

std::string nameVectorIndex(const std::string& vectorFile) {
    return fmt::format("{}.vci", withoutExtension(vectorFile));
}

void writeVectorIndex(const std::string& vectorFile) {
    constexpr std::size_t flushAt = 64 << 10;
    const auto failToRead = [&] { throw Error{fmt::format("cannot read '{}' to index it", vectorFile)}; };
    std::ifstream in{vectorFile};
    struct stat status {};
    if (!in || ::stat(vectorFile.c_str(), &status) != 0) failToRead();

    os::PendingFile index{nameVectorIndex(vectorFile)};
    std::string text = fmt::format("file {} {}\n", status.st_size, status.st_mtime);
    SampleBlock block;
    std::size_t offset = 0;
    for (std::string line; std::getline(in, line); offset += line.size() + 1) {
        const bool isSample = !line.empty() && line[0] >= '0' && line[0] <= '9';
        const std::string_view id = std::string_view{line}.substr(0, isSample ? line.find('\t') : 0);
        if (id != block.id) {
            if (block.count > 0) text += block.describe();
            block = {.id = std::string{id}, .offset = offset};
        }
        if (isSample) {
            block.add(line);
        } else if (!line.starts_with('#')) {
            text.append(line) += '\n';
        }
        if (text.size() >= flushAt) index.append(std::exchange(text, {}));
    }
    if (in.bad()) failToRead();
    index.append(block.count > 0 ? text + block.describe() : text);
    index.publish();
}

}  // namespace tickwork::detail
