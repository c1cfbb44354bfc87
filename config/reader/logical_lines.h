#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickwork::ini {

/// Joins the physical lines of a file into logical ones, and passes over blank lines and comments.
class LogicalLines {
public:
    /// Throws if the text is in an encoding or has line ends that would be misread.
    explicit LogicalLines(std::string_view text);

    /// Moves to the next line; false at the end.
    bool advance();
    /// Where the line starts.
    int number() const { return number_; }
    std::string_view text() const { return line_; }
    bool isIndented() const;
    /// The line trimmed, without its comments. Valid until the next call. Throws if a quote is left open.
    std::string_view withoutComments();
    /// The lines so far that look like statements, and that a backslash has joined to a comment, with their numbers.
    const std::vector<std::pair<int, std::string>>& getLinesInComments() const { return linesInComments_; }

private:
    std::string_view takePhysicalLine();
    void join();
    void append(std::string_view next);

    std::string_view rest_;
    std::string line_;
    std::string stripped_;
    std::vector<std::pair<int, std::string>> linesInComments_;
    bool hasJudgedJoin_ = false;  ///< Doing so once for each logical line keeps the time linear.
    bool joinsStatement_ = false;
    int number_ = 0;
    int linesTaken_ = 0;
};

/// The file name if the trimmed line is an include.
std::optional<std::string_view> findIncludedName(std::string_view line);

}  // namespace tickwork::ini
