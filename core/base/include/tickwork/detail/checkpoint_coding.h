#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <typeindex>

namespace tickwork::detail {

/// What the values of one checkpoint share while they are encoded or decoded.
///
/// cereal keeps shared pointers shared only within one value. So each pointer is followed by a number that stands for
/// its object in the whole checkpoint, and all pointers with one number get the copy that is decoded first.
class CheckpointCoding {
public:
    /// Objects are numbered from `firstNumber`. Version 1 of the format has no such numbers.
    CheckpointCoding(std::uint32_t version, std::uint64_t firstNumber) : version_(version), nextNumber_(firstNumber) {}

    /// Null unless this thread is inside a call of apply().
    static CheckpointCoding*& current();
    void apply(const auto& code) {
        struct Scope {
            ~Scope() { current() = nullptr; }
        } const scope;
        current() = this;
        code();
    }
    std::uint32_t getVersion() const { return version_; }

    /// These two come before and after cereal encodes a pointer. `owners` is its use_count().
    void notePointer(const void* object, const std::type_info& type, long owners, bool isOwner, bool isConst);
    void writeNumber(std::string& bytes, const void* object, const std::type_info& type) const;
    /// Throws if an object that may change also has an owner which the checkpoint does not hold.
    void requireAllOwners() const;
    /// Comes after cereal has decoded a pointer, and gives the object that the pointer must have.
    std::shared_ptr<void> readNumber(std::string_view& bytes, std::shared_ptr<void> copy, const std::type_info& type);

private:
    struct Encoded {
        std::uint64_t number;
        long ownersLeft;
        bool isConst;
    };

    std::uint32_t version_;
    std::uint64_t nextNumber_;
    std::map<std::pair<const void*, std::type_index>, Encoded> encoded_;
    std::map<std::pair<std::uint64_t, std::type_index>, std::shared_ptr<void>> decoded_;
};

inline bool isCodingCheckpoint() { return CheckpointCoding::current() != nullptr; }

}  // namespace tickwork::detail
