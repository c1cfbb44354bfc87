#include "stamps.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <fstream>

#include "result_paths.h"

namespace tickwork::detail {
namespace {

std::string makeRunId(const Config& run) {
    static std::atomic<std::uint64_t> count = 0;
    const std::uint64_t number = ++count;
    return number == 1 ? run.variable("runid") : fmt::format("{}-{}", run.variable("runid"), number);
}

std::optional<std::string> findBetween(std::string_view text, std::string_view before, std::string_view after) {
    const std::size_t start = text.find(before);
    if (start == std::string_view::npos) return std::nullopt;
    text.remove_prefix(start + before.size());
    return std::string{withoutQuotes(text.substr(0, text.find(after)))};
}

std::string findDateTime(std::string_view text) {
    constexpr std::string_view form = "00000000-00:00:00";
    const auto fits = [](char c, char wanted) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; };
    const auto start = std::search(text.begin(), text.end(), form.begin(), form.end(), fits) - text.begin();
    std::string dateTime{text.substr(static_cast<std::size_t>(start), form.size())};
    std::erase(dateTime, ':');
    return dateTime;
}

}  // namespace

RunStamp::RunStamp(const Config& run, std::string settings)
    : runId(makeRunId(run)),
      dateTime(run.variable("datetime")),
      seedSet(run.variable("seedset")),
      settingsId(std::move(settings)) {}

std::optional<FileStamp> FileStamp::read(const std::string& path) {
    std::ifstream in{path, std::ios::ate};
    const std::streamoff size = std::max<std::streamoff>(in.tellg(), 0);
    const std::streamoff part = std::min<std::streamoff>(size, 4096);
    std::string head(static_cast<std::size_t>(part), '\0');
    std::string tail = head;
    in.seekg(0).read(head.data(), part);
    in.seekg(size - part).read(tail.data(), part);

    const auto holds = [](const std::string& text, std::string_view mark) { return text.find(mark) != text.npos; };
    if (head.starts_with("version 3\n")) {
        return FileStamp{findBetween(head, "\nattr configname ", "\n").value_or(""),
                         findBetween(head, "\nattr settingsid ", "\n"), findDateTime(head),
                         holds(head, "\nattr status partial"),
                         holds(head, "\nattr status complete") && tail.ends_with(endOfFileMark)};
    }
    if (head.starts_with("config,run,repetition,")) {
        const std::string_view lastCell = std::string_view{tail}.substr(std::min(tail.rfind(','), tail.size()));
        return FileStamp{findBetween(head, "\n", ",").value_or(""),
                         holds(head, ",settings.id\n") ? findBetween(lastCell, ",", "\n") : std::nullopt,
                         findDateTime(tail), holds(tail, ",status,,partial,,,,,"),
                         holds(tail, ",status,,complete,,,,,") && tail.ends_with('\n')};
    }
    if (head.starts_with(R"({"traceEvents")")) {
        return FileStamp{findBetween(head, R"("args":{"name":")", ", run ").value_or(""),
                         findBetween(tail, R"("settingsid":")", "\""), findDateTime(tail),
                         holds(tail, R"("otherData":{"status":"partial")"),
                         holds(tail, R"("otherData":{"status":"complete")") && tail.ends_with('\n')};
    }
    return std::nullopt;
}

}  // namespace tickwork::detail
