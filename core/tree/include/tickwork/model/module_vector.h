#pragma once

#include <tickwork/detail/state_coding.h>
#include <tickwork/model/time.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

class Module;

namespace detail {

[[noreturn]] void throwIndexOutOfRange(std::ptrdiff_t index, std::size_t size);
/// A size that is negative or past the limit is an error.
int checkVectorSize(std::string_view name, Ticks size);

/// Indexing and iteration by reference, for a `Vector` with `size()` and an unchecked `get(index)`.
template <class Vector, class T>
class Indexed {
public:
    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = T;
        using difference_type = std::ptrdiff_t;
        using pointer = T*;
        using reference = T&;

        Iterator() = default;
        Iterator(const Indexed& vector, int index) : vector_(&vector), index_(index) {}
        T& operator*() const { return (*vector_)[index_]; }
        T* operator->() const { return &**this; }
        Iterator& operator++() {
            ++index_;
            return *this;
        }
        Iterator operator++(int) { return {*vector_, index_++}; }
        friend bool operator==(Iterator a, Iterator b) { return a.index_ == b.index_; }

    private:
        const Indexed* vector_ = nullptr;
        int index_ = 0;
    };

    /// An index out of range is an error.
    T& operator[](std::integral auto index) const {
        const auto size = static_cast<std::size_t>(self().size());
        if (static_cast<std::size_t>(index) >= size) [[unlikely]] {
            throwIndexOutOfRange(static_cast<std::ptrdiff_t>(index), size);
        }
        return self().get(static_cast<std::size_t>(index));
    }
    T& front() const { return (*this)[0]; }
    T& back() const { return (*this)[self().size() - 1]; }
    bool empty() const { return self().size() == 0; }
    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, self().size()}; }

private:
    const Vector& self() const { return static_cast<const Vector&>(*this); }
};

/// The elements of one module vector, which all copies of its ModuleVector share.
struct ViewedModules {
    [[noreturn]] void throwDeleted(std::size_t index) const;
    static void save(const ViewedModules* viewed, StateWriter& out);
    static std::shared_ptr<const ViewedModules> restore(StateReader& in);

    std::string path;
    std::vector<Module*> elements;  ///< Null where one has been deleted.
};

}  // namespace detail

/// Refers to the modules that `addVector` made. It owns none of them, and using one that was deleted is an error.
template <class T>
class ModuleVector : public detail::Indexed<ModuleVector<T>, T> {
public:
    int size() const { return modules_ ? static_cast<int>(modules_->elements.size()) : 0; }

private:
    friend class Module;
    friend class detail::Indexed<ModuleVector, T>;

    T& get(std::size_t index) const {
        Module* module = modules_->elements[index];
        if (module == nullptr) [[unlikely]] {
            modules_->throwDeleted(index);
        }
        if constexpr (requires { static_cast<T*>(module); }) {
            return *static_cast<T*>(module);
        } else {
            return *dynamic_cast<T*>(module);
        }
    }

    friend struct detail::StateAccess;
    void saveLink(StateWriter& out) const { detail::ViewedModules::save(modules_.get(), out); }
    void restoreLink(StateReader& in) {
        modules_ = detail::ViewedModules::restore(in);
        for (int i = 0; i < size(); ++i) {
            StateReader::require(!modules_->elements[i] || dynamic_cast<T*>(modules_->elements[i]));
        }
    }

    std::shared_ptr<const detail::ViewedModules> modules_;
};

}  // namespace tickwork
