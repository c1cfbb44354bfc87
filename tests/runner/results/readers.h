#pragma once

// Strict readers of the result formats. They share no code with the writers, and throw at whatever OMNeT++'s tools or
// RFC 4180 would not take.

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace readers {

using Tokens = std::vector<std::string>;

inline void require(bool condition, const std::string& what) {
    if (!condition) throw std::runtime_error{"malformed file: " + what};
}

inline std::string readText(const std::filesystem::path& path) {
    std::ifstream in{path};
    require(in.is_open(), "cannot open " + path.string());
    return (std::ostringstream{} << in.rdbuf()).str();
}

inline double toNumber(const std::string& text) {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    require(!text.empty() && *end == '\0', "no number: " + text);
    return number;
}

inline Tokens tokenize(const std::string& line) {
    Tokens tokens;
    for (std::size_t i = 0; (i = line.find_first_not_of(" \t", i)) != std::string::npos;) {
        std::string& token = tokens.emplace_back();
        if (line[i] != '"') {
            while (i < line.size() && line[i] != ' ' && line[i] != '\t') token += line[i++];
            require(token.find_first_of("\"\\\r") == std::string::npos, "needs quotes: " + line);
            continue;
        }
        for (++i; line.at(i) != '"'; ++i) {
            if (line[i] != '\\') {
                token += line[i];
            } else if (line.at(++i) == 'x') {
                token += static_cast<char>(std::stoi(line.substr(i + 1, 2), nullptr, 16));
                i += 2;
            } else {
                token += std::string{"\"\\\n\r\t\b\f"}.at(std::string{"\"\\nrtbf"}.find(line[i]));
            }
        }
        ++i;
    }
    return tokens;
}

struct Result {
    std::string value;  ///< For a vector, its columns.
    std::map<std::string, std::string> attributes;
    std::map<std::string, double> fields;
    std::vector<std::pair<double, double>> bins;
    std::vector<Tokens> samples;
};

/// A .sca or .vec file.
class OmnetppFile {
public:
    explicit OmnetppFile(const std::filesystem::path& path) {
        const std::string text = readText(path);
        require(text.starts_with("version 3\nrun ") && text.ends_with('\n'), "start or end");
        std::istringstream lines{text.substr(text.find("run "))};
        for (std::string line; std::getline(lines, line);) {
            const Tokens tokens = tokenize(line);
            if (!tokens.empty() && vectorOfId_.contains(tokens[0])) {
                readSample(tokens);
                continue;
            }
            isBlockBroken_ = true;
            if (!tokens.empty() && !line.starts_with('#')) readEntry(tokens, line);
        }
    }

    double scalar(const std::string& key) const { return toNumber(results.at("scalar " + key).value); }

    std::string runId;
    std::map<std::string, std::string> attributes;
    std::map<std::string, std::string> variables;
    std::vector<std::pair<std::string, std::string>> config;
    std::map<std::string, Result> results;  ///< By "keyword module name".

private:
    void readEntry(const Tokens& t, const std::string& line) {
        static const std::map<std::string, std::size_t> sizes{
            {"run", 2}, {"attr", 3},      {"itervar", 3}, {"config", 3}, {"scalar", 4},
            {"par", 4}, {"statistic", 3}, {"field", 3},   {"bin", 3},    {"vector", 5}};
        require(sizes.contains(t[0]) && sizes.at(t[0]) == t.size(), line);
        if (t[0] == "run") {
            runId = t[1];
        } else if (t[0] == "attr") {
            (current_ != nullptr ? current_->attributes : attributes)[t[1]] = t[2];
        } else if (t[0] == "itervar" || t[0] == "config") {
            require(current_ == nullptr, "after a result: " + line);
            if (t[0] == "itervar") variables[t[1]] = t[2];
            if (t[0] == "config") config.emplace_back(t[1], t[2]);
        } else if (t[0] == "field") {
            require(current_ != nullptr && current_->bins.empty(), "field after a bin");
            current_->fields[t[1]] = toNumber(t[2]);
        } else if (t[0] == "bin") {
            require(current_ != nullptr && (current_->bins.empty() || current_->bins.back().first < toNumber(t[1])),
                    line);
            current_->bins.emplace_back(toNumber(t[1]), toNumber(t[2]));
        } else if (t[0] == "vector") {
            current_ = &results["vector " + t[2] + ' ' + t[3]];
            require(current_->value.empty() && vectorOfId_.emplace(t[1], current_).second, "declared twice: " + line);
            current_->value = t[4];
        } else {
            current_ = &results[t[0] + ' ' + t[1] + ' ' + t[2]];
            current_->value = t.back();
        }
    }

    void readSample(const Tokens& t) {
        Result& vector = *vectorOfId_.at(t[0]);
        require(t.size() == vector.value.size() + 1, "columns");
        require(!isBlockBroken_ || t[0] != lastId_, "another line within a block of samples");
        std::string digits = t[t.size() - 2];
        std::erase(digits, '.');
        require(std::to_string(std::stoll(digits)).size() <= digits.size(), "time");  // throws beyond 64 bits
        for (std::size_t column = 0; column + 2 < t.size() && !vector.samples.empty(); ++column) {
            require(toNumber(vector.samples.back()[column]) <= toNumber(t[column + 1]), "falling time or event");
        }
        vector.samples.emplace_back(t.begin() + 1, t.end());
        lastId_ = t[0];
        isBlockBroken_ = false;
    }

    Result* current_ = nullptr;
    std::map<std::string, Result*> vectorOfId_;
    std::string lastId_;
    bool isBlockBroken_ = false;
};

/// The rows after the heading, by column name.
inline std::vector<std::map<std::string, std::string>> readCsv(const std::filesystem::path& path) {
    const std::string text = readText(path);
    std::vector<Tokens> rows{{""}};
    bool isQuoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"' && !(isQuoted && text[i + 1] == '"')) {
            isQuoted = !isQuoted;
        } else if (!isQuoted && text[i] == ',') {
            rows.back().emplace_back();
        } else if (!isQuoted && text[i] == '\n') {
            rows.push_back({""});
        } else {
            rows.back().back() += text[i];
            if (text[i] == '"') ++i;
        }
    }
    require(rows.back() == Tokens{""}, "unterminated last row");
    require(std::set<std::string>{rows[0].begin(), rows[0].end()}.size() == rows[0].size(), "repeated column");
    std::vector<std::map<std::string, std::string>> records(rows.size() - 2);
    for (std::size_t row = 1; row + 1 < rows.size(); ++row) {
        require(rows[row].size() == rows[0].size(), "ragged row");
        for (std::size_t i = 0; i < rows[0].size(); ++i) records[row - 1][rows[0][i]] = rows[row][i];
    }
    return records;
}

}  // namespace readers
