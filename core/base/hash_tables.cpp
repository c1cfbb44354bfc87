#include <tickwork/config/error.h>
#include <tickwork/model/encoding.h>

namespace tickwork::detail {
namespace {

/// Empty buckets would take no bytes, so a short file could ask for much memory. One byte of padding is written for
/// this many buckets.
constexpr std::uint64_t bucketsPerByte = 64;

}  // namespace

void TableLayout::write(std::string& bytes) const {
    encode(bytes, std::pair{buckets, greatestLoad});
    bytes.append(buckets / bucketsPerByte, '\0');
}

TableLayout TableLayout::read(std::string_view& bytes) {
    const auto [buckets, load] = decode<std::pair<std::uint64_t, float>>(bytes);
    if (buckets / bucketsPerByte > bytes.size()) throwEncodingCutShort();
    if (buckets == 0 || !(load >= 1e-3F && load <= 1e6F)) throwEncodingDamaged("a hash table has an impossible size");
    bytes.remove_prefix(buckets / bucketsPerByte);
    return {buckets, load};
}

void throwOrderLost() {
    throw Error(
        "a hash table would come back in another order; list a std::unordered_map or set in TICKWORK_FIELDS and not "
        "in a `serialize` member, or use an ordered container");
}

}  // namespace tickwork::detail
