#include "run_diff.h"

#include <fmt/format.h>
#include <tickwork/config/error.h>
#include <tickwork/embedding/simulation.h>
#include <unistd.h>

#include <algorithm>

#include "child.h"
#include "console.h"
#include "event_text.h"
#include "filter.h"
#include "rerun.h"

namespace tickwork::detail {
namespace {

// The lines of a list start with these. Two builds compare their lists, so they are a format.
constexpr std::string_view listHeading = "Events of ";
constexpr std::string_view listEnd = "End: ";
constexpr std::string_view listFailure = "Failure: ";

std::string asOneLine(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text + '\n';
}

class EventLister final : public Rerun {
    void drive(Simulation& simulation) override {
        say(asOneLine(fmt::format("{}{}", listHeading, describeRun(simulation.getConfig()))));
        Rerun::drive(simulation);
    }
    void see(Event& event, const Partition& partition) override {
        std::string line = describeStartingEvent(event, partition, SIZE_MAX);
        if (event.getPriority() != Priority{}) line += fmt::format("  priority {}", event.getPriority().value);
        say(asOneLine(std::move(line)));
    }
};

/// The list of a program, which waits whenever it is a pipe's length ahead of the reader.
class EventListReader {
public:
    EventListReader(const std::vector<std::string>& command, std::string_view role) : role_(role) {
        auto [input, output] = os::File::createPipe();
        program_.emplace([&command, descriptor = output.getDescriptor()] {
            ::dup2(descriptor, STDOUT_FILENO);
            os::replaceProcess(command);
        });
        input_.emplace(std::move(input));
    }

    /// The name of the run. Before it may come what the model prints while it is loaded.
    std::string readHeading() {
        for (;;) {
            const std::string line = readLine();
            if (const std::size_t at = line.find(listHeading); at != std::string::npos) {
                return line.substr(at + listHeading.size());
            }
        }
    }

    std::string readLine() {
        std::size_t end = buffer_.find('\n', start_);
        while (end == std::string::npos) {
            buffer_.erase(0, std::exchange(start_, 0));
            const std::size_t searched = buffer_.size();
            if (!input_->readSome(buffer_)) {
                throw Error(
                    fmt::format("the {} run cannot be compared: its program {}", role_, program_->wait().description));
            }
            end = buffer_.find('\n', searched);
        }
        const std::size_t start = std::exchange(start_, end + 1);
        return buffer_.substr(start, end - start);
    }

private:
    std::string_view role_;
    std::optional<os::File> input_;
    std::optional<os::Child> program_;
    std::string buffer_;
    std::size_t start_ = 0;
};

bool isEventLine(std::string_view line) { return line.starts_with('#'); }

/// Shortens a line with a long message to its start, and what lies around `focus`.
std::string abridge(std::string_view line, std::size_t focus) {
    constexpr std::size_t head = 160;
    constexpr std::size_t margin = 60;
    const auto findCharacter = [line](std::size_t at) {
        while (at < line.size() && (line[at] & 0xC0) == 0x80) ++at;  // Not within a UTF-8 character.
        return std::min(at, line.size());
    };
    if (!isEventLine(line)) return std::string{line};
    const std::size_t end = findCharacter(std::max(head + margin, focus) + margin);
    std::string text{line.substr(0, end)};
    if (focus > head + 2 * margin) {
        text.replace(findCharacter(head), findCharacter(focus - margin) - findCharacter(head), "...");
    }
    return end < line.size() ? text + "..." : text;
}

}  // namespace

ExitStatus listEvents(const Config& config) {
    const RerunEnding ending = *EventLister{}.rerun(config);
    if (!ending.hasBegun) throw Error(ending.description);
    printText(asOneLine(fmt::format("{}{}", ending.isFailure ? listFailure : listEnd, ending.description)));
    return ending.isFailure ? ExitStatus::Failure : ExitStatus::Success;
}

ExitStatus diffEventLists(const std::vector<std::string>& first, const std::vector<std::string>& second) {
    EventListReader firstList{first, "first"};
    const std::string firstName = firstList.readHeading();
    EventListReader secondList{second, "second"};
    printText(fmt::format("< {}\n> {}\n", firstName, secondList.readHeading()));

    std::string common;
    std::string a = firstList.readLine();
    std::string b = secondList.readLine();
    while (a == b && isEventLine(a)) {
        common = std::exchange(a, firstList.readLine());
        b = secondList.readLine();
    }

    const bool doEventsDiffer = isEventLine(a) || isEventLine(b);
    const auto focus = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    printText(!doEventsDiffer  ? "The runs have the same events, up to their ends:\n"
              : common.empty() ? "The runs differ in their first event:\n"
                               : "The runs part after the first of these events:\n");
    if (!common.empty()) printText(fmt::format("  {}\n", abridge(common, 0)));
    printText(fmt::format("< {}\n> {}\n", abridge(a, focus), abridge(b, focus)));
    return a.starts_with(listEnd) && b.starts_with(listEnd) ? ExitStatus::Success : ExitStatus::Failure;
}

}  // namespace tickwork::detail
