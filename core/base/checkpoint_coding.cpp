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

}  // namespace tickwork::detail
