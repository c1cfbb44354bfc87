#include "patterns/pattern_set.h"

#include "text.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tickwork::ini {

/// One lookup. `end` is always the length of the text that is still to be matched.
class PatternSet::Search {
public:
    Search(const PatternSet& set, std::string_view text, Matches& matches) : set_(set), text_(text), matches_(matches) {
        if (!set.empty()) visit(0, text.size());
    }

    bool reachedStart() const { return reachedStart_; }

private:
    void visit(Link link, std::size_t end) {
        while (true) {
            const TrieNode& node = set_.nodes_[link];
            if (!node.hasOnlyLiterals) visitWildcards(node, end);
            if (end == 0) {
                reachedStart_ = true;
                report(node.ending);
                return;
            }
            link = set_.findLiteral(link, text_[--end]);
            if (link == 0) return;
        }
    }

    void visitWildcards(const TrieNode& node, std::size_t end) {
        report(node.endingAnyhow);
        if (node.star != 0) visitGap(node.star, end, false);
        if (node.doubleStar != 0) visitGap(node.doubleStar, end, true);
        if (node.branches == 0 || end == 0) return;

        const Branches& branches = set_.branches_[node.branches];
        for (const SetEdge& edge : branches.sets) {
            if (edge.set[static_cast<unsigned char>(text_[end - 1])]) visit(edge.target, end - 1);
        }
        // A range takes all the digits from where it starts, but what stands before it may take the first ones.
        if (branches.numbers.empty() || (end < text_.size() && isDigit(text_[end]))) return;
        std::uint64_t number = 0;
        std::uint64_t weight = 1;
        for (; end > 0 && isDigit(text_[end - 1]); --end) {
            std::uint64_t part = 0;
            if (__builtin_mul_overflow(weight, text_[end - 1] - '0', &part) ||
                __builtin_add_overflow(number, part, &number)) {
                number = Pattern::unbounded;
            }
            if (__builtin_mul_overflow(weight, 10, &weight)) weight = Pattern::unbounded;
            visitNumbers(branches.numbers.data(), branches.numbers.size(), number, end - 1);
        }
        // In a longer text, more digits could bring the number into range.
        if (end == 0) reachedStart_ = true;
    }

    void visitNumbers(const NumberEdge* edges, std::size_t count, std::uint64_t number, std::size_t end) {
        while (count > 0) {
            const std::size_t half = count / 2;
            const NumberEdge& middle = edges[half];
            if (middle.highestBelow < number) return;
            if (middle.low > number) {
                count = half;
                continue;
            }
            if (half > 0 && edges[half / 2].highestBelow >= number) visitNumbers(edges, half, number, end);
            if (number <= middle.high) visit(middle.target, end);
            edges += half + 1;
            count -= half + 1;
        }
    }

    void visitGap(Link link, std::size_t end, bool crossesDots) {
        for (; isFirstVisit(link, end); --end) {
            visit(link, end);
            if (end == 0 || (!crossesDots && text_[end - 1] == '.')) return;
        }
    }

    /// Only stars can lead to one place twice. Ordinary lookups end before it pays to remember where.
    bool isFirstVisit(Link link, std::size_t end) {
        constexpr std::size_t ordinarySteps = 2000;
        if (++steps_ <= ordinarySteps) return true;
        if (!visited_) visited_.emplace();
        std::vector<bool>& positions = visited_->try_emplace(link, text_.size() + 1).first->second;
        if (positions[end]) return false;
        positions[end] = true;
        return true;
    }

    void report(Link ending) {
        for (; ending != 0; ending = set_.endings_[ending].next) matches_.push_back(set_.endings_[ending].id);
    }

    const PatternSet& set_;
    std::string_view text_;
    Matches& matches_;
    bool reachedStart_ = false;
    std::size_t steps_ = 0;
    std::optional<std::unordered_map<Link, std::vector<bool>>> visited_;
};

PatternSet::PatternSet(std::string_view pattern) {
    add(pattern, 0);
    seal();
}

void PatternSet::add(std::string_view pattern, Id id) {
    const Pattern parsed{pattern};
    if (empty()) {
        constexpr std::size_t nodesOfSmallFile = 31;
        nodes_.reserve(nodesOfSmallFile);
        addNode();
        endings_.reserve(4);
        endings_.emplace_back();
    }
    const bool startsAnyhow = !parsed.elements.empty() && parsed.elements.front().kind == Pattern::Kind::DoubleStar;
    Link link = 0;
    for (std::size_t i = parsed.elements.size(); i > (startsAnyhow ? 1 : 0); --i) {
        link = descend(link, parsed, parsed.elements[i - 1]);
    }
    if (startsAnyhow) nodes_[link].hasOnlyLiterals = false;
    Link& first = startsAnyhow ? nodes_[link].endingAnyhow : nodes_[link].ending;
    endings_.push_back({id, first});
    first = static_cast<Link>(endings_.size() - 1);
}

PatternSet::Link PatternSet::addNode() {
    nodes_.emplace_back();
    return static_cast<Link>(nodes_.size() - 1);
}

PatternSet::Link PatternSet::descend(Link from, const Pattern& pattern, const Pattern::Element& element) {
    if (element.kind == Pattern::Kind::Literal) {
        if (const Link known = findLiteral(from, element.literal)) return known;
        const Link added = addNode();
        nodes_[added].literal = element.literal;
        nodes_[added].nextLiteral = std::exchange(nodes_[from].firstLiteral, added);
        return added;
    }
    nodes_[from].hasOnlyLiterals = false;
    if (element.kind == Pattern::Kind::Number) {
        Link& target = unsealedNumbers_[{from, element.low, element.high}];
        if (target == 0) target = addNode();
        return target;
    }
    if (element.kind == Pattern::Kind::OneOf) {
        std::vector<SetEdge>& edges = branchesOf(from).sets;
        for (const SetEdge& edge : edges) {
            if (edge.set == pattern.sets[element.set]) return edge.target;
        }
        edges.push_back({pattern.sets[element.set], addNode()});
        return edges.back().target;
    }
    const auto gap = element.kind == Pattern::Kind::Star ? &TrieNode::star : &TrieNode::doubleStar;
    if (nodes_[from].*gap == 0) {
        const Link added = addNode();
        nodes_[from].*gap = added;
    }
    return nodes_[from].*gap;
}

PatternSet::Link PatternSet::findLiteral(Link from, char literal) const {
    Link child = nodes_[from].firstLiteral;
    while (child != 0 && nodes_[child].literal != literal) child = nodes_[child].nextLiteral;
    return child;
}

PatternSet::Branches& PatternSet::branchesOf(Link node) {
    if (nodes_[node].branches == 0) {
        branches_.resize(std::max<std::size_t>(branches_.size(), 1) + 1);
        nodes_[node].branches = static_cast<Link>(branches_.size() - 1);
    }
    return branches_[nodes_[node].branches];
}

void PatternSet::seal() {
    for (const auto& [range, target] : unsealedNumbers_) {
        const auto [from, low, high] = range;
        branchesOf(from).numbers.push_back({low, high, high, target});
    }
    unsealedNumbers_.clear();
    for (Branches& branches : branches_) noteHighest(branches.numbers, 0, branches.numbers.size());
}

std::uint64_t PatternSet::noteHighest(std::vector<NumberEdge>& edges, std::size_t begin, std::size_t end) {
    if (begin == end) return 0;
    const std::size_t middle = begin + (end - begin) / 2;
    return edges[middle].highestBelow =
               std::max({edges[middle].high, noteHighest(edges, begin, middle), noteHighest(edges, middle + 1, end)});
}

void PatternSet::findAll(std::string_view text, Matches& matches) const { const Search search{*this, text, matches}; }

std::optional<PatternSet::Id> PatternSet::findFirst(std::string_view text) const {
    Matches matches;
    findAll(text, matches);
    if (matches.size() == 0) return std::nullopt;
    return *std::min_element(matches.begin(), matches.end());
}

bool PatternSet::mayMatchSuffix(std::string_view suffix) const {
    Matches matches;
    return Search{*this, suffix, matches}.reachedStart() || matches.size() > 0;
}

}  // namespace tickwork::ini
