#include "reader/document.h"

#include "ini_limits.h"
#include "text.h"

#include <algorithm>

namespace tickwork::ini {
namespace {

using Chain = std::vector<std::uint32_t>;

[[noreturn]] void throwChainTooLong() {
    fail("the section inherits from more than the limit of {} sections", limits::chainLength - 1);
}

/// The merge step of the C3 linearisation.
void mergeInto(Chain& chain, std::vector<std::span<const std::uint32_t>> lists) {
    std::map<std::uint32_t, int> timesInTails;
    for (const auto list : lists) {
        for (const std::uint32_t section : list.subspan(1)) ++timesInTails[section];
    }
    while (!lists.empty()) {
        const auto next =
            std::find_if(lists.begin(), lists.end(), [&](auto list) { return timesInTails[list.front()] == 0; });
        if (next == lists.end()) {
            fail("the bases have no consistent order: name each once, and every section before those that it extends");
        }
        if (chain.size() == limits::chainLength) throwChainTooLong();
        chain.push_back(next->front());
        for (auto& list : lists) {
            if (list.front() != chain.back()) continue;
            list = list.subspan(1);
            if (!list.empty()) --timesInTails[list.front()];
        }
        std::erase_if(lists, [](auto list) { return list.empty(); });
    }
}

class InheritanceResolver {
public:
    explicit InheritanceResolver(Document& document) : document_(document) {}

    void resolve(std::uint32_t number) {
        Section& section = document_.sections[number];
        if (!section.chain.empty()) return;
        const auto extends = std::find_if(section.entries.begin(), section.entries.end(),
                                          [](const Entry& entry) { return entry.key == "extends"; });
        Chain chain{number};
        if (extends != section.entries.end() && !splitWords(extends->value, ",").empty()) {
            inherit(chain, *extends);
        } else if (section.name != generalSection && document_.sectionNumbers.contains(generalSection)) {
            chain.push_back(document_.findSection(generalSection));
        }
        section.chain = std::move(chain);
    }

private:
    void inherit(Chain& chain, const Entry& extends) {
        underway_.push_back(chain.front());
        const Chain bases = blame(extends, [&] { return findBases(extends.value); });
        std::vector<std::span<const std::uint32_t>> lists;
        for (const std::uint32_t base : bases) {
            resolve(base);
            lists.emplace_back(document_.sections[base].chain);
        }
        lists.emplace_back(bases);
        blame(extends, [&] { mergeInto(chain, lists); });
        underway_.pop_back();
    }

    Chain findBases(std::string_view names) const {
        if (document_.sections[underway_.back()].name == generalSection) fail("General cannot extend another section");
        if (names.find("${") != npos) fail("extends cannot use variables");
        Chain bases;
        for (const std::string_view name : splitWords(names, ",")) {
            bases.push_back(document_.findSection(name));
            if (bases.size() + underway_.size() > limits::chainLength) throwChainTooLong();
            std::string cycle;
            for (auto i = std::find(underway_.begin(), underway_.end(), bases.back()); i != underway_.end(); ++i) {
                cycle += document_.sections[*i].name + " extends ";
            }
            if (!cycle.empty()) fail("the sections form a cycle: {}{}", excerpt(cycle), excerpt(name));
        }
        return bases;
    }

    Document& document_;
    Chain underway_;
};

}  // namespace

std::uint32_t Document::findSection(std::string_view name) const {
    if (const auto place = sectionNumbers.find(name); place != sectionNumbers.end()) return place->second;
    std::vector<std::string> names;
    std::string list;
    for (const Section& section : sections) {
        names.push_back(section.name);
        list.append(list.empty() ? "; the sections are " : ", ").append(section.name);
    }
    const std::string nearest = suggestNames(name, names);
    fail("there is no section '{}'{}", excerpt(name), nearest.empty() ? excerpt(list) : nearest);
}

std::span<const std::uint32_t> Document::chainOf(std::string_view name) const {
    if (name == generalSection && !sectionNumbers.contains(name)) return {};
    return sections[findSection(name)].chain;
}

void Document::resolveInheritance() {
    InheritanceResolver resolver{*this};
    for (std::uint32_t number = 0; number < sections.size(); ++number) resolver.resolve(number);
}

}  // namespace tickwork::ini
