#include "runs/entry_index.h"

#include "options/keys.h"
#include "text.h"

#include <algorithm>

namespace tickwork::ini {
namespace {

/// `path.name`, on the stack unless it is very long.
class JoinedPath {
public:
    JoinedPath(std::string_view path, std::string_view name) {
        text_.resize(path.size() + 1 + name.size());
        char* dot = std::copy(path.begin(), path.end(), text_.data());
        *dot = '.';
        std::copy(name.begin(), name.end(), dot + 1);
    }
    std::string_view view() const { return {text_.data(), text_.size()}; }

private:
    fmt::memory_buffer text_;
};

void sortDistinct(std::vector<std::string_view>& names) {
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
}

}  // namespace

void EntryIndex::add(const Entry& entry, Position position) {
    const Key key{entry.key};
    switch (key.kind) {
        case Key::Kind::Parameter:
            parameters_.add(entry.key, position);
            return;
        case Key::Kind::OptionPattern:
            optionPatterns_.add(entry.key, position);
            optionPatternKeys_.emplace_back(entry.key);
            return;
        case Key::Kind::Option:
            options_.emplace_back(key.name, position);
            break;
        case Key::Kind::PerObjectOption:
            perObjectOptions_.add(entry.key, position);
            perObjectNames_.push_back(key.name);
    }
    if (std::any_of(key.name.begin(), key.name.end(), isDigit)) numberedNames_.push_back(key.name);
}

void EntryIndex::seal() {
    std::sort(options_.begin(), options_.end());
    sortDistinct(perObjectNames_);
    sortDistinct(numberedNames_);
    for (PatternSet* patterns : {&optionPatterns_, &perObjectOptions_, &parameters_}) patterns->seal();
}

std::optional<EntryIndex::Position> EntryIndex::findOption(std::string_view name) const {
    const auto byPattern = optionPatterns_.empty() ? std::nullopt : optionPatterns_.findFirst(name);
    const auto place = std::lower_bound(options_.begin(), options_.end(), std::pair{name, Position{0}});
    if (place == options_.end() || place->first != name) return byPattern;
    return std::min(place->second, byPattern.value_or(place->second));
}

void EntryIndex::findPerObjectOption(std::string_view object, std::string_view name,
                                     PatternSet::Matches& matches) const {
    if (!perObjectOptions_.empty()) perObjectOptions_.findAll(JoinedPath{object, name}.view(), matches);
}

bool EntryIndex::mentions(const Option& option) const {
    const std::string_view name = option.name();
    if (name.find('%') != npos) {
        const auto isThisOption = [&](std::string_view numbered) { return isNameOf(name, numbered); };
        const auto fitsThisOption = [&](std::string_view pattern) { return matchesOption(pattern, name); };
        return std::any_of(numberedNames_.begin(), numberedNames_.end(), isThisOption) ||
               (!option.spec().perObject && std::ranges::any_of(optionPatternKeys_, fitsThisOption));
    }
    if (option.spec().perObject) return std::binary_search(perObjectNames_.begin(), perObjectNames_.end(), name);
    return findOption(name).has_value();
}

bool EntryIndex::mayAssignParameter(std::string_view name) const {
    return !parameters_.empty() && parameters_.mayMatchSuffix(JoinedPath{{}, name}.view());
}

void EntryIndex::findParameter(std::string_view modulePath, std::string_view name, PatternSet::Matches& matches) const {
    parameters_.findAll(JoinedPath{modulePath, name}.view(), matches);
}

}  // namespace tickwork::ini
