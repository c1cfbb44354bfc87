#include <tickwork/config/error.h>
#include <tickwork/queueing/capacity.h>

namespace tickwork::queueing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

template <class Amount>
Capacity<Amount>::Capacity(Member& limited, const Declaration& declaration)
    : Parameter(limited.getOwner(), limited.getName() + ".capacity", {}, declaration.doc, true, std::nullopt, true,
                false),
      mayBeZero_(declaration.mayBeZero),
      value_(declaration.defaultValue),
      limited_(limited),
      follow_(declaration.follow) {
    resolveIfLate();
}

template <class Amount>
Value Capacity<Amount>::getValue() const {
    if constexpr (std::integral<Amount>) {
        if ((*this)() == unlimited) return infinity;
    }
    return (*this)();
}

template <class Amount>
Amount Capacity<Amount>::convert(const Value& value) const {
    if (const double number = value.toDouble(); !(number > 0 || (number == 0 && mayBeZero_))) {
        throw Error(fmt::format("the capacity of {} cannot be {}; it needs to be {}", limited_.getFullPath(),
                                value.str(),
                                mayBeZero_              ? "0 or more"
                                : std::integral<Amount> ? "at least 1"
                                                        : "above 0"));
    }
    if constexpr (std::integral<Amount>) {
        if (value.toDouble() == infinity) return unlimited;
    }
    return fromValue<Amount>(value, {});
}

template class Capacity<std::int64_t>;
template class Capacity<double>;

}  // namespace tickwork::queueing
