#include "divergence.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/config/expression.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <tuple>
#include <unordered_map>

#include "event_text.h"

namespace tickwork::detail {
namespace {

enum class Column { Number, Time, Module };

/// The line from that column on. A line that is no step has no columns.
std::string_view skipTo(Column column, std::string_view line) {
    if (!isStep(line)) return line;
    for (int i = 0; i < static_cast<int>(column); ++i) line.remove_prefix(line.find("  ") + 2);
    return line;
}

std::string_view getColumn(Column column, std::string_view step) {
    const std::string_view rest = skipTo(column, step);
    return rest.substr(0, std::min(rest.find("  "), rest.find(" (")));
}

Picoseconds readTimeOfStep(std::string_view step) {
    return Value::parseNumber(getColumn(Column::Time, step).substr(2)).toPicoseconds();
}

/// Shortens a step with a long message to its start, and what lies around `focus`.
std::string abridge(std::string_view line, std::size_t focus) {
    constexpr std::size_t head = 160;
    constexpr std::size_t margin = 60;
    const auto findCharacter = [line](std::size_t at) {
        while (at < line.size() && (line[at] & 0xC0) == 0x80) ++at;  // Not within a UTF-8 character.
        return std::min(at, line.size());
    };
    if (!isStep(line)) return std::string{line};
    const std::size_t end = findCharacter(std::max(head + margin, focus) + margin);
    std::string text{line.substr(0, end)};
    if (focus > head + 2 * margin) {
        text.replace(findCharacter(head), findCharacter(focus - margin) - findCharacter(head), "...");
    }
    return end < line.size() ? text + "..." : text;
}

/// Hands out the steps of a transcript module by module, and keeps those of other modules until they are asked for.
class StepsByModule {
public:
    explicit StepsByModule(Transcript& transcript) : transcript_(transcript) {}

    /// The next step of the module that `wanted` is a step of. Gives a line that is no step if there is none. A step
    /// that differs from `wanted` stays in its queue.
    std::string takeLike(std::string_view wanted) {
        // No partition gets this far ahead of another, so the search need not fill the memory with the rest of the run.
        constexpr std::size_t mostLaterSteps = 1'000'000;
        std::list<Queued>& queue = queues_[isStep(wanted) ? std::string{getColumn(Column::Module, wanted)} : ""];
        for (std::size_t later = 0; queue.empty() && ending_.empty() && later < mostLaterSteps;) {
            std::string line = transcript_.readLine();
            if (!isStep(line)) {
                ending_ = std::move(line);
                break;
            }
            if (getColumn(Column::Time, line) != getColumn(Column::Time, wanted)) ++later;
            std::list<Queued>& own = queues_[std::string{getColumn(Column::Module, line)}];
            own.push_back({readCount_++, std::move(line)});
        }
        if (queue.empty()) return isStep(wanted) && !ending_.starts_with(transcriptFailure) ? "nothing more" : ending_;
        std::string step = queue.front().step;
        if (skipTo(Column::Time, step) == skipTo(Column::Time, wanted)) queue.pop_front();
        return step;
    }

    /// The earliest step that is still queued, if it is before `reached`. The other run has no such step.
    std::optional<std::string> findExtraBefore(std::string_view reached) const {
        std::optional<std::tuple<Picoseconds, std::uint64_t, std::string_view>> earliest;
        for (const auto& [module, queue] : queues_) {
            if (queue.empty()) continue;
            const std::tuple candidate{readTimeOfStep(queue.front().step), queue.front().position,
                                       std::string_view{queue.front().step}};
            if (!earliest || candidate < *earliest) earliest = candidate;
        }
        if (!earliest || (isStep(reached) && std::get<0>(*earliest) >= readTimeOfStep(reached))) return std::nullopt;
        return std::string{std::get<2>(*earliest)};
    }

private:
    struct Queued {
        std::uint64_t position;  ///< In the transcript.
        std::string step;
    };

    Transcript& transcript_;
    std::unordered_map<std::string, std::list<Queued>> queues_;
    std::uint64_t readCount_ = 0;
    std::string ending_;
};

}  // namespace

std::string asOneLine(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text + '\n';
}

std::string describeStep(Event& event, const Partition& partition) {
    const std::string step = describeStartingEvent(event, partition, SIZE_MAX);
    return event.getPriority() == Priority{} ? step : fmt::format("{}  priority {}", step, event.getPriority().value);
}

std::string describeEnding(const RerunEnding& ending) {
    return asOneLine(fmt::format("{}{}", ending.isFailure ? transcriptFailure : transcriptEnd, ending.description));
}

Transcript::Transcript(const std::function<void()>& print, std::string_view role) : role_(role) {
    auto [input, output] = os::File::createPipe();
    process_.emplace([&print, descriptor = output.getDescriptor()] {
        ::dup2(descriptor, STDOUT_FILENO);
        print();
    });
    input_.emplace(std::move(input));
}

std::string Transcript::readHeading() {
    // What the model prints while it is loaded may come first.
    for (;;) {
        const std::string line = readLine();
        if (line.starts_with(transcriptFailure)) throw Error(line.substr(transcriptFailure.size()));
        if (const std::size_t at = line.find(transcriptHeading); at != std::string::npos)
            return line.substr(at + transcriptHeading.size());
    }
}

std::string Transcript::readLine() {
    std::size_t end = buffer_.find('\n', start_);
    while (end == std::string::npos) {
        buffer_.erase(0, std::exchange(start_, 0));
        const std::size_t searched = buffer_.size();
        if (!input_->readSome(buffer_))
            throw Error(
                fmt::format("the {} run cannot be compared: its program {}", role_, process_->wait().description));
        end = buffer_.find('\n', searched);
    }
    const std::size_t start = std::exchange(start_, end + 1);
    return buffer_.substr(start, end - start);
}

std::string Divergence::describePlace() const {
    if (!isStep(first))
        return fmt::format("{} differs at {}", getColumn(Column::Module, second), getColumn(Column::Time, second));
    const std::string_view number = getColumn(Column::Number, first);
    return fmt::format(
        "{} differs {}", getColumn(Column::Module, first),
        number == "#end" ? "in its results, though all events are the same" : fmt::format("at event {}", number));
}

std::string Divergence::formatLines(std::string_view firstLabel, std::string_view secondLabel) const {
    const std::string_view a = skipTo(Column::Time, first);
    const std::string_view b = skipTo(Column::Time, second);
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    return fmt::format("{}{}\n{}{}", firstLabel, abridge(first, first.size() - a.size() + common), secondLabel,
                       abridge(second, second.size() - b.size() + common));
}

Divergence findDivergence(Transcript& first, Transcript& second, StepOrder order) {
    const Column firstCompared = order == StepOrder::Total ? Column::Number : Column::Time;
    StepsByModule byModule{second};
    Divergence found;
    do {
        found.lastCommon = std::exchange(found.first, first.readLine());
        found.second = order == StepOrder::Total ? second.readLine() : byModule.takeLike(found.first);
    } while (isStep(found.first) && skipTo(firstCompared, found.first) == skipTo(firstCompared, found.second));
    found.lastCommon = abridge(found.lastCommon, 0);
    if (found.first.starts_with(transcriptFailure)) return found;
    if (auto extra = byModule.findExtraBefore(found.first)) return {{}, "no such step", std::move(*extra)};
    return found;
}

}  // namespace tickwork::detail
