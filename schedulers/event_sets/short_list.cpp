#include "short_list.h"

#include <bit>
#include <cstring>

namespace tickwork::ladder {
namespace {

/// Inserts into at most `Count` entries. A search would mispredict its last branch every time. This takes the same
/// steps whatever the key: it counts the later entries, and moves a fixed number of slots.
template <std::size_t Count>
void insertAmong(Entry* slots, Entry entry) {
    std::size_t place = Count;
#pragma GCC unroll 32
    for (std::size_t i = 0; i != Count; ++i) place -= slots[i].key < entry.key ? 1 : 0;
    Entry* const gap = slots + place;
#pragma GCC unroll 32
    for (std::size_t i = Count; i != 0; --i) {
        gap[i] = gap[i - 1];
        asm volatile("" ::: "memory");  // Or this becomes a call of memmove, whose wide loads wait for recent stores.
    }
    entry.storeWhole(*gap);
}

template <std::size_t... Counts>
constexpr auto listInserters(std::index_sequence<Counts...> /*counts*/) {
    return std::array{&insertAmong<Counts>...};
}

}  // namespace

void ShortList::widenAndInsert(Entry entry) {
    if (size_ > widest) return insertBySearch(entry, size_++);
    static constexpr auto inserters = listInserters(std::make_index_sequence<widest>{});
    width_ = size_++;
    insertAmong_ = inserters[width_ - 1];
    insertAmong_(slots_.data() + 1, entry);
}

// Comparing random keys mispredicts a branch for every entry. So a counting sort first puts the entries into four
// times as many bins, which leaves few for the insertion sort to move.
void ShortList::assign(std::span<const Entry> unsorted, std::uint64_t least, std::uint64_t most) {
    static_assert(capacity <= UINT8_MAX && std::endian::native == std::endian::little);
    width_ = 0;
    if (unsorted.size() <= 4) {
        for (const Entry& entry : unsorted) insert(entry);
        return;
    }

    const auto binBits = static_cast<int>(std::bit_width(unsorted.size())) + 2;
    const int shift = std::max(0, static_cast<int>(std::bit_width(most - least)) - binBits);
    const auto binOf = [most, shift](const Entry& entry) { return (most - entry.key) >> shift; };

    // Eight bins of one byte share a word, which one multiplication turns into its running sums.
    std::array<std::uint64_t, (capacity + 1) * 4 / 8> words;
    auto* bins = reinterpret_cast<std::uint8_t*>(words.data());
    const std::size_t wordCount = ((most - least) >> shift) / 8 + 1;
    std::memset(bins, 0, wordCount * 8);
    for (const Entry& entry : unsorted) ++bins[binOf(entry)];
    constexpr std::uint64_t everyByte = 0x0101010101010101;
    std::uint64_t before = 0;
    for (std::uint64_t& word : std::span{words.data(), wordCount}) {
        const std::uint64_t sums = word * everyByte;
        word = sums - word + before * everyByte;
        before += sums >> 56;
    }
    for (const Entry& entry : unsorted) slots_[1 + bins[binOf(entry)]++] = entry;

    for (std::size_t place = 2; place <= unsorted.size(); ++place) {
        if (slots_[place - 1].key < slots_[place].key) insertBySearch(slots_[place], place);
    }
    size_ = unsorted.size();
    first_ = std::exchange(slots_[size_], {});
}

}  // namespace tickwork::ladder
