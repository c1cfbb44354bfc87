#pragma once

// Finds where two runs diverge. Each run is a child process that prints a transcript: a heading, a line for each step,
// and a line on how it ended. A step reads "#12  t=1s  Net.sink (Sink)  in: int 7", with two spaces between its number,
// time, module and action. Two builds of Tickwork may compare their transcripts, so this format must stay stable.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "child.h"
#include "process.h"
#include "rerun.h"

namespace tickwork::detail {

inline constexpr std::string_view transcriptHeading = "Events of ";
inline constexpr std::string_view transcriptEnd = "End: ";
inline constexpr std::string_view transcriptFailure = "Failure: ";

/// The text as a line of a transcript, with its newline.
std::string asOneLine(std::string text);
/// The step for an event that is starting, with its whole message.
std::string describeStep(Event& event, const Partition& partition);
/// The last line of a transcript, with its newline.
std::string describeEnding(const RerunEnding& ending);
inline bool isStep(std::string_view line) { return line.starts_with('#'); }

/// The lines of one run. Its process waits whenever it is a pipe's length ahead of the reader.
class Transcript {
public:
    /// `print` runs in the child process, and writes to standard output. `role`, such as "first", is for errors.
    Transcript(const std::function<void()>& print, std::string_view role);

    /// Gives the name of the run. Throws the run's error if it has failed before its heading.
    std::string readHeading();
    std::string readLine();

private:
    std::string_view role_;
    std::optional<os::File> input_;
    std::optional<os::Child> process_;
    std::string buffer_;
    std::size_t start_ = 0;
};

/// The first lines that differ, or else the two last lines.
struct Divergence {
    bool hasStep() const { return isStep(first) || isStep(second); }
    /// The path of the module whose step differs, and that step's number in the first run if it has one there.
    std::string describePlace() const;
    /// Each of the two lines after its label, cut down to its start and the part that differs.
    std::string formatLines(std::string_view firstLabel, std::string_view secondLabel) const;

    std::string lastCommon;  ///< Abridged. Empty if the runs differ at once.
    std::string first;
    std::string second;
};

enum class StepOrder {
    Total,     ///< The runs must have all steps in one order.
    PerModule  ///< Only the steps of each module must be in the same order, and their numbers do not count.
};

/// Compares the transcripts, whose headings must have been read.
Divergence findDivergence(Transcript& first, Transcript& second, StepOrder order);

}  // namespace tickwork::detail
