#pragma once

#include "patterns/pattern.h"

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

namespace tickwork::ini {

/// Matches a text against many patterns at once.
///
/// The patterns form a trie that is read from their ends, where keys differ most, so a lookup only visits patterns
/// whose tails fit the text. It takes at most the text's length times the trie's size in steps.
class PatternSet {
public:
    using Id = std::uint32_t;
    /// In no order, and possibly with repeats.
    using Matches = fmt::basic_memory_buffer<Id, 32>;

    PatternSet() = default;
    /// A sealed set of one pattern.
    explicit PatternSet(std::string_view pattern);

    void add(std::string_view pattern, Id id);
    /// Call this after the last add() and before the first lookup.
    void seal();

    bool empty() const { return nodes_.empty(); }
    void findAll(std::string_view text, Matches& matches) const;
    /// The lowest id that matches.
    std::optional<Id> findFirst(std::string_view text) const;
    bool matchesAny(std::string_view text) const { return findFirst(text).has_value(); }
    /// False if no text that ends like this can match.
    bool mayMatchSuffix(std::string_view suffix) const;

private:
    /// A position in one of the vectors below. Nothing refers to the first element of any, so zero means none.
    using Link = std::uint32_t;

    struct TrieNode {
        Link firstLiteral = 0;
        Link nextLiteral = 0;  ///< The sibling.
        Link star = 0;
        Link doubleStar = 0;
        Link branches = 0;
        Link ending = 0;        ///< Patterns that start here.
        Link endingAnyhow = 0;  ///< Patterns that have only `**` before this.
        char literal = 0;       ///< What leads to this node from its parent.
        bool hasOnlyLiterals = true;
    };
    struct Ending {
        Id id;
        Link next;
    };
    struct SetEdge {
        CharacterSet set;
        Link target;
    };
    /// Sorted by `low`, these are a balanced tree: the middle of each stretch holds the stretch's highest end.
    struct NumberEdge {
        std::uint64_t low;
        std::uint64_t high;
        std::uint64_t highestBelow;
        Link target;
    };
    struct Branches {
        std::vector<SetEdge> sets;
        std::vector<NumberEdge> numbers;
    };
    class Search;

    Link addNode();
    Link descend(Link from, const Pattern& pattern, const Pattern::Element& element);
    Link findLiteral(Link from, char literal) const;
    Branches& branchesOf(Link node);
    static std::uint64_t noteHighest(std::vector<NumberEdge>& edges, std::size_t begin, std::size_t end);

    std::vector<TrieNode> nodes_;
    std::vector<Ending> endings_;
    std::vector<Branches> branches_;
    std::map<std::tuple<Link, std::uint64_t, std::uint64_t>, Link> unsealedNumbers_;
};

}  // namespace tickwork::ini
