#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// A checkpoint keeps the order in which a hash table gives its elements, as a model's answer may depend on it.

namespace tickwork::detail {

/// With the elements of a table, these two numbers decide where the table puts later elements.
struct TableLayout {
    void write(std::string& bytes) const;
    static TableLayout read(std::string_view& bytes);

    std::uint64_t buckets;
    float greatestLoad;
};

[[noreturn]] void throwOrderLost();

template <class Table>
void writeLayout(std::string& bytes, const Table& table) {
    if constexpr (requires { typename Table::local_iterator; })
        TableLayout{table.bucket_count(), table.max_load_factor()}.write(bytes);
    else
        throwOrderLost();
}

/// The standard tables put a new element before those of its bucket, and a new bucket before all others.
template <class Table, class Element>
void refillInOrder(Table& table, TableLayout layout, std::vector<Element>& elements) {
    if constexpr (requires { typename Table::local_iterator; }) {
        table.clear();
        if constexpr (std::is_move_assignable_v<typename Table::hasher> &&
                      std::is_move_assignable_v<typename Table::key_equal>) {
            table = Table(0, table.hash_function(), table.key_eq());
        }
        if (static_cast<double>(elements.size()) > static_cast<double>(layout.buckets) * layout.greatestLoad + 1)
            throwOrderLost();
        table.max_load_factor(layout.greatestLoad);
        if (layout.buckets > 1) table.rehash(layout.buckets);
        std::vector<const void*> places;
        for (; !elements.empty(); elements.pop_back()) {
            places.push_back(&*table.insert(table.end(), Element(std::move(elements.back()))));
        }
        const auto isAt = [](const auto& element, const void* place) { return &element == place; };
        if (table.bucket_count() == layout.buckets &&
            std::equal(table.begin(), table.end(), places.rbegin(), places.rend(), isAt)) {
            return;
        }
    }
    throwOrderLost();
}

}  // namespace tickwork::detail
