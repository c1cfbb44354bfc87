#pragma once

#include <type_traits>

/// Lists the data members of the class that it stands in, for recordings, MPI, checkpoints, logs and JSON. It may
/// stand in a private section. A derived class needs its own, and can list its base as `static_cast<Base&>(*this)`.
///
/// If some fields differ between runs that are to count as equal, as a client's port number does, give the class a
/// public `T forFingerprint() const`. The fingerprint then hashes the value that this function returns.
///
/// The class stays an aggregate, and the list may be empty. It cannot stand in a class inside a function. A field may
/// have these types, and any other is a compile error, as are a `const` member and a bit-field:
/// - `bool`, an integer, `char`, `std::byte`, an enum or a floating-point number;
/// - SimTime, Duration, `std::chrono::duration` or `std::string`;
/// - a class with this macro, which may hold itself, or with cereal's member `void serialize(auto& archive)`;
/// - a standard sequence, array, set, map, container adaptor, pair, tuple, optional or variant of such types, which
///   then need default constructors.
///
/// The fingerprint covers a message that is a number, an enum, a time, a string, a class with fields or `serialize`, or
/// a vector, array, optional or pair of those. To have any other type covered, such as a map, make it a field of a
/// class.
#define TICKWORK_FIELDS(...)                                        \
    friend struct ::tickwork::detail::FieldAccess;                  \
    static constexpr const char* tickworkFieldNames = #__VA_ARGS__; \
    void tickworkFieldOwner() {}                                    \
    auto tickworkFields(auto&& tickworkVisitor) { return tickworkVisitor(__VA_ARGS__); }

namespace tickwork::detail {

struct FieldAccess {
    /// A pointer to an inherited member has the base in its type, so an inherited list does not count.
    template <class T>
    static auto hasOwnList(int) -> std::is_same<decltype(&T::tickworkFieldOwner), void (T::*)()>;
    template <class T>
    static std::false_type hasOwnList(...);
    template <class T>
    static constexpr const char* names = T::tickworkFieldNames;
    static auto apply(auto& object, auto&& function) { return object.tickworkFields(function); }
};

template <class T>
concept HasFields = decltype(FieldAccess::hasOwnList<T>(0))::value;

}  // namespace tickwork::detail
