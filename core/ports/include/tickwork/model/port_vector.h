#pragma once

#include <tickwork/model/input.h>
#include <tickwork/model/output.h>

namespace tickwork {
namespace detail {

/// Throws if another partition can reach the port.
void requireRemovable(const Port& port);

/// Ports of one name. `Setting` is what each element is constructed with.
template <class Element, class Setting>
class PortVector : public Member, public Indexed<PortVector<Element, Setting>, Element> {
public:
    PortVector(Module* owner, std::string_view name, Setting setting)
        : Member(owner, name, MemberKind::Other), setting_(setting) {}

    int size() const { return static_cast<int>(elements_.size()); }
    /// References to the other elements stay valid.
    Element& append() {
        return *elements_.emplace_back(std::unique_ptr<Element>{new Element(getOwner(), getName(), size(), setting_)});
    }
    /// Shrinking drops the links and the pending messages of the ports that go.
    void resize(std::integral auto newSize) {
        const int count = checkVectorSize(getName(), newSize);
        for (; size() > count; elements_.pop_back()) requireRemovable(*elements_.back());
        while (size() < count) append();
    }

private:
    friend class Indexed<PortVector, Element>;

    Element& get(std::size_t index) const { return *elements_[index]; }
    void accept(const std::function<void(Member&)>& visit) override {
        for (int i = 0; i < size(); ++i) visit((*this)[i]);
    }

    int countElements() const override { return size(); }
    void resizeTo(int newSize) override { resize(newSize); }
    Member* findElement(int index) override { return index >= 0 && index < size() ? &(*this)[index] : nullptr; }

    std::vector<std::unique_ptr<Element>> elements_;
    Setting setting_;
};

}  // namespace detail

template <class T>
class OutputVector : public detail::PortVector<Output<T>, PortOptions> {
public:
    OutputVector(Module* owner, std::string_view name, PortOptions options = {})
        : OutputVector::PortVector(owner, name, options) {}

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
};

template <class T>
class InputVector : public detail::PortVector<Input<T>, detail::InputHandler> {
public:
    /// The handler takes `(int index, T)`.
    template <class Owner, class Function>
    InputVector(Owner* owner, std::string_view name, Function handler)
        : InputVector::PortVector(owner, name, Input<T>::template bind<Owner, int>(handler)) {}
    /// For a compound module.
    InputVector(Module* owner, std::string_view name) : InputVector::PortVector(owner, name, {}) {}

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
};

}  // namespace tickwork
