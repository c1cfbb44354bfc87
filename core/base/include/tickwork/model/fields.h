#pragma once

#include <type_traits>

/// Lists the data members of the class that it stands in, for recordings, MPI, checkpoints, logs and JSON. It may
/// stand in a private section. A derived class needs its own, and can list its base as `static_cast<Base&>(*this)`.
///
/// If some fields differ between runs that are to count as equal, as a client's port number does, give the class a
/// public `T forFingerprint() const`. The fingerprint then hashes the value that this function returns.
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
