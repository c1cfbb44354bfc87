#pragma once

#include <tickwork/model/input.h>
#include <tickwork/model/output.h>

namespace tickwork {
namespace detail {

/// Throws if another partition can reach the port.
void requireRemovable(const Port& port);

/// Ports of one name. `Setting` is what each element is constructed with.
template <class Element, class Setting>
class PortVector : public Member, public PointerVector<Element, std::unique_ptr<Element>> {
public:
    PortVector(Module* owner, std::string_view name, Setting setting)
        : Member(owner, name, MemberKind::Other), setting_(setting) {}

    /// References to the other elements stay valid.
    Element& append() {
        return *this->elements_.emplace_back(
            std::unique_ptr<Element>{new Element(getOwner(), getName(), this->size(), setting_)});
    }
    /// Shrinking drops the links and the pending messages of the ports that go.
    void resize(std::integral auto size) {
        const int count = checkVectorSize(getName(), size);
        for (; this->size() > count; this->elements_.pop_back()) requireRemovable(*this->elements_.back());
        while (this->size() < count) append();
    }

private:
    void accept(const std::function<void(Member&)>& visit) override {
        for (int i = 0; i < this->size(); ++i) visit((*this)[i]);
    }

    Member* findElement(int index) override { return index >= 0 && index < this->size() ? &(*this)[index] : nullptr; }

    Setting setting_;
};

}  // namespace detail

template <class T>
class OutputVector : public detail::PortVector<Output<T>, PortOptions> {
public:
    OutputVector(Module* owner, std::string_view name, PortOptions options = {})
        : OutputVector::PortVector(owner, name, options) {}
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
};

}  // namespace tickwork
