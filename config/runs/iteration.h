#pragma once

#include <tickwork/config/entry.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork::ini {

inline constexpr std::string_view repetitionName = "repetition";

/// One `${name = items ! leader}`, as it was written.
struct Iteration {
    std::string name;
    std::vector<std::string> items = {};
    std::string leader = {};
    const Entry* entry = nullptr;
    bool isLiteral = false;  ///< The items are values as they stand, with no ranges and no references.
};

/// Collects the iterations that values define.
class IterationScanner {
public:
    /// Returns the value with each definition turned into a plain `${name}`. The entry must outlive the iterations.
    std::string scan(const Entry& entry);
    std::vector<Iteration> take() { return std::move(iterations_); }

private:
    std::string define(std::string_view body, const Entry& entry);

    std::vector<Iteration> iterations_;
    std::size_t unnamedCount_ = 0;
};

/// Dots in quotes, in brackets or in a path such as `../data` make no range.
bool isRange(std::string_view item);

/// The values of an iteration. Ranges are not spelt out, so their length costs nothing.
class ValueList {
public:
    void addText(std::string text);
    /// Takes `from..to` or `from..to step s`.
    void addRange(std::string_view range);
    void addNumbers(double from, double step, std::size_t count);

    std::size_t size() const { return size_; }
    std::string operator[](std::size_t position) const;

private:
    struct Stretch {
        std::size_t start;
        std::string text = {};
        double from = 0;
        double step = 0;  ///< Zero for a text.
    };

    std::vector<Stretch> stretches_;
    std::size_t size_ = 0;
};

}  // namespace tickwork::ini
