#include "dot_writer.h"

#include <fmt/format.h>

namespace tickwork::detail {

std::string DotWriter::quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '\n') quoted += '\\';
        quoted += letter == '\n' ? 'n' : static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        // Graphviz would read an HTML entity.
        if (letter == '&') quoted += "amp;";
    }
    return quoted + '"';
}

void DotWriter::addNode(std::string_view name, std::string_view attributes) { addStatement(quote(name), attributes); }

void DotWriter::addEdge(std::string_view from, std::string_view to, std::string_view attributes) {
    addStatement(quote(from) + " -> " + quote(to), attributes);
}

void DotWriter::beginCluster(std::string_view name, std::string_view label) {
    addLine(fmt::format("subgraph {} {{", quote(fmt::format("cluster_{}", name))));
    ++depth_;
    addSetting("label=" + quote(label));
}

void DotWriter::endCluster() {
    --depth_;
    addLine("}");
}

void DotWriter::addLine(std::string_view line) { text_.append(2 * depth_, ' ').append(line).push_back('\n'); }

void DotWriter::addStatement(const std::string& subject, std::string_view attributes) {
    addSetting(attributes.empty() ? subject : fmt::format("{} [{}]", subject, attributes));
}

}  // namespace tickwork::detail
