#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tickwork::detail {

/// Writes a directed graph in Graphviz's DOT language. Names and labels may be any text. `attributes` and settings are
/// DOT, so a model's text goes into them through quote().
class DotWriter {
public:
    explicit DotWriter(std::string_view name) : text_("digraph " + quote(name) + " {\n") {}

    /// The text in quotes, such that Graphviz shows it as it is. A line break stays one.
    static std::string quote(std::string_view text);

    /// Statements such as "rankdir=LR".
    void addSetting(std::string_view statement) { addLine(std::string{statement} + ';'); }
    void addNode(std::string_view name, std::string_view attributes = {});
    void addEdge(std::string_view from, std::string_view to, std::string_view attributes = {});
    /// The nodes that are added from here to endCluster() are drawn in one box.
    void beginCluster(std::string_view name, std::string_view label);
    void endCluster();

    std::string str() const { return text_ + "}\n"; }

private:
    void addLine(std::string_view line);
    void addStatement(const std::string& subject, std::string_view attributes);

    std::string text_;
    std::size_t depth_ = 1;
};

}  // namespace tickwork::detail
