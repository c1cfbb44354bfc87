#pragma once

#include <tickwork/model/port_vector.h>

#include <deque>
#include <memory>
#include <string>

namespace tickwork {

/// An input and an output that `connect` joins in both directions. It is an element of a DuplexVector.
template <class T>
struct DuplexPort {
    /// Module::connect calls this.
    void connectTo(DuplexPort& other, Duration delay) {
        Module::connect(out, other.in, delay);
        Module::connect(other.out, in, delay);
    }
    template <class... Arguments>
    void send(Arguments&&... arguments) {
        out.send(std::forward<Arguments>(arguments)...);
    }
    /// Takes a message in braces.
    template <std::same_as<T> Message = T>
    void send(std::type_identity_t<Message>&& message, Priority priority = {}) {
        out.send(std::move(message), priority);
    }

    Input<T>& in;
    Output<T>& out;
};

/// Ports that go both ways, such as those of a router. The output `port[i]` leads to the same neighbour that the input
/// `portIn[i]` hears from.
template <class T>
class DuplexVector {
public:
    /// The handler takes `(int index, T)`.
    template <class Owner, class Function>
    DuplexVector(Owner* owner, std::string_view name, Function handler)
        : outputs_(owner, name), inputs_(owner, std::string{name} + "In", handler) {}

    int size() const { return outputs_.size(); }
    /// References to the other elements stay valid.
    DuplexPort<T>& append() {
        inputs_.append();
        outputs_.append();
        return (*this)[size() - 1];
    }
    /// An index out of range is an error.
    DuplexPort<T>& operator[](std::integral auto index) {
        const auto place = static_cast<std::size_t>(outputs_[index].getIndex());
        // A checkpoint brings back ports that were appended during the run, without a call of append().
        while (pairs_->size() <= place) pairs_->push_back({inputs_[pairs_->size()], outputs_[pairs_->size()]});
        return (*pairs_)[place];
    }

private:
    OutputVector<T> outputs_;
    InputVector<T> inputs_;
    const std::unique_ptr<std::deque<DuplexPort<T>>> pairs_ = std::make_unique<std::deque<DuplexPort<T>>>();
};

}  // namespace tickwork
