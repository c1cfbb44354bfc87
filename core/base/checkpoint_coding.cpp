#include <tickwork/config/error.h>
#include <tickwork/model/encoding.h>

#include <boost/core/demangle.hpp>

namespace tickwork::detail {

CheckpointCoding*& CheckpointCoding::current() {
    thread_local CheckpointCoding* coding = nullptr;
    return coding;
}

void CheckpointCoding::notePointer(const void* object, const std::type_info& type, long owners, bool isOwner,
                                   bool isConst) {
    const auto [entry, isNew] = encoded_.try_emplace({object, type}, Encoded{nextNumber_, owners, true});
    if (isNew) ++nextNumber_;
    if (isOwner) --entry->second.ownersLeft;
    entry->second.isConst &= isConst;
}

void CheckpointCoding::writeNumber(std::string& bytes, const void* object, const std::type_info& type) const {
    encode(bytes, encoded_.at({object, type}).number);
}

void CheckpointCoding::requireAllOwners() const {
    for (const auto& [key, object] : encoded_) {
        if (object.ownersLeft <= 0 || object.isConst) continue;
        throw Error(
            fmt::format("a std::shared_ptr<{0}> shares its object with a pointer that is not saved, so a restore would "
                        "make two objects of it; list that pointer too, or use std::shared_ptr<const {0}>",
                        boost::core::demangle(key.second.name())));
    }
}

std::shared_ptr<void> CheckpointCoding::readNumber(std::string_view& bytes, std::shared_ptr<void> copy,
                                                   const std::type_info& type) {
    if (version_ == 1) return copy;
    return decoded_.try_emplace({decode<std::uint64_t>(bytes), type}, std::move(copy)).first->second;
}

/// Empty buckets would take no bytes, so a short file could ask for much memory. One byte of padding is written for
/// this many buckets.
constexpr std::uint64_t bucketsPerByte = 64;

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
