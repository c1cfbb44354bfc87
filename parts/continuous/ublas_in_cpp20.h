#pragma once

// Odeint's Rosenbrock stepper works on uBLAS, whose arrays call std::allocator::construct in Boost 1.74. C++20 has
// removed that function, so this header gives those arrays an allocator that has it. Include it before Odeint.

// The checks of uBLAS would throw at a singular matrix, where the stepper only has to try a shorter step.
#define BOOST_UBLAS_NDEBUG

#include <boost/numeric/ublas/storage.hpp>

#include <memory>

namespace tickwork::detail {

template <class T>
struct ConstructingAllocator : std::allocator<T> {
    void construct(T* place, const T& value) { std::construct_at(place, value); }
    void destroy(T* place) { std::destroy_at(place); }
};

}  // namespace tickwork::detail

template <class T>
class boost::numeric::ublas::unbounded_array<T, std::allocator<T>>
    : public unbounded_array<T, tickwork::detail::ConstructingAllocator<T>> {
public:
    using unbounded_array<T, tickwork::detail::ConstructingAllocator<T>>::unbounded_array;
};
