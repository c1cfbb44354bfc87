#pragma once

#include <tickwork/model/time.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <vector>

namespace tickwork {
namespace detail {

[[noreturn]] void throwIndexOutOfRange(std::ptrdiff_t index, std::size_t size);
/// A negative or absurd size is an error.
int checkVectorSize(std::string_view name, Ticks size);

/// Indexing and iteration by reference, for objects that cannot move and so are held by pointer.
template <class T, class Pointer>
class PointerVector {
public:
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = T*;
        using reference = T&;

        Iterator() = default;
        explicit Iterator(const Pointer* place) : place_(place) {}
        T& operator*() const { return **place_; }
        T* operator->() const { return &**place_; }
        Iterator& operator++() {
            ++place_;
            return *this;
        }
        Iterator operator++(int) { return Iterator{place_++}; }
        friend bool operator==(Iterator, Iterator) = default;

    private:
        const Pointer* place_ = nullptr;
    };

    /// An index out of range is an error.
    T& operator[](std::integral auto index) const {
        if (static_cast<std::size_t>(index) >= elements_.size()) [[unlikely]] {
            throwIndexOutOfRange(static_cast<std::ptrdiff_t>(index), elements_.size());
        }
        return *elements_[static_cast<std::size_t>(index)];
    }
    T& front() const { return (*this)[0]; }
    T& back() const { return (*this)[size() - 1]; }
    int size() const { return static_cast<int>(elements_.size()); }
    bool empty() const { return elements_.empty(); }
    Iterator begin() const { return Iterator{elements_.data()}; }
    Iterator end() const { return Iterator{elements_.data() + elements_.size()}; }

protected:
    std::vector<Pointer> elements_;
};

}  // namespace detail

/// Refers to the modules that `addVector` made. It owns nothing, and does not notice deletions; a Ref does.
template <class T>
class ModuleVector : public detail::PointerVector<T, T*> {
    friend class Module;
};

}  // namespace tickwork
