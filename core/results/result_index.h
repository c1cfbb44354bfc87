#pragma once

#include <tickwork/embedding/result_data.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace tickwork::detail {

/// Finds results by name in constant time, however many a module has, and keeps its vectors in order.
///
/// The lists must stay where they are. Whoever does more to one than append to it must call forget().
class ResultIndex {
public:
    template <class List>
    auto findLast(List& list, std::string_view name) -> decltype(list.data()) {
        if (constexpr std::size_t longestSearched = 32; list.size() <= longestSearched) {
            const auto found = std::find_if(list.rbegin(), list.rend(), [&](const auto& r) { return r.name == name; });
            return found == list.rend() ? nullptr : &*found;
        }
        Places& places = places_[&list];
        for (; places.count < list.size(); ++places.count) places.byName[list[places.count].name] = places.count;
        const auto found = places.byName.find(std::string{name});
        return found == places.byName.end() ? nullptr : &list[found->second];
    }
    void forget(const void* list) { places_.erase(list); }

    VectorResult& append(std::vector<VectorResult>& vectors, const VectorResult& added) {
        if (!vectors.empty() && isBefore(added, vectors.back())) unsorted_.insert(&vectors);
        return vectors.emplace_back(added);
    }
    /// By name, because the order of first batches depends on how the buffers' memory happened to be shared.
    void sortVectors() {
        while (!unsorted_.empty()) {
            std::vector<VectorResult>* vectors = unsorted_.extract(unsorted_.begin()).value();
            std::sort(vectors->begin(), vectors->end(), isBefore);
            forget(vectors);
        }
    }

private:
    struct Places {
        std::unordered_map<std::string, std::size_t> byName;
        std::size_t count = 0;  ///< How much of the list has been entered.
    };

    static bool isBefore(const VectorResult& a, const VectorResult& b) { return NaturalOrder{}(a.name, b.name); }

    std::unordered_map<const void*, Places> places_;
    std::unordered_set<std::vector<VectorResult>*> unsorted_;
};

}  // namespace tickwork::detail
