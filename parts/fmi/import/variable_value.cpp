#include "variable_value.h"

#include <tickwork/model/state.h>

#include <cmath>

#include "start_value.h"

namespace tickwork::fmi {
namespace {

template <class Element>
Element toElement(const Value& value) {
    if constexpr (std::same_as<Element, Bytes>) {
        return parseHexadecimal(value.toString());
    } else if constexpr (std::same_as<Element, float>) {
        return static_cast<float>(value.toDouble(value.unit()));
    } else {
        return fromValue<Element>(value, value.unit());
    }
}

/// Two NaNs count as the same, so that an output which stays NaN does not keep changing.
template <class Element>
bool isSame(const Element& a, const Element& b) {
    if constexpr (std::floating_point<Element>) return a == b || (std::isnan(a) && std::isnan(b));
    return a == b;
}

template <class Element, bool IsArray>
class TypedValue final : public VariableValue {
    using Message = std::conditional_t<IsArray, std::vector<Element>, Element>;

public:
    TypedValue(const ModelVariable& variable, std::size_t count) : VariableValue(variable, count) {}

    PortType getPortType() const override { return PortType::of<Message>(); }

    void take(MessageView message) override {
        auto& taken = *static_cast<Message*>(message.data);
        if constexpr (IsArray) {
            if (taken.size() != count_) {
                throw Error(fmt::format("the FMU's array '{}' has {} elements, and the message has {}", variable_.name,
                                        count_, taken.size()));
            }
        }
        value_ = std::move(taken);
    }
    void take(const Value& value) override {
        if constexpr (IsArray) {
            value_.clear();
            for (const Value& item : value.toList()) value_.push_back(toElement<Element>(item));
        } else {
            value_ = toElement<Element>(value);
        }
    }
    void writeTo(Instance& instance) const override {
        if constexpr (IsArray) {
            // A vector of bool has no array inside.
            const auto elements = std::make_unique<Element[]>(value_.size());
            std::copy(value_.begin(), value_.end(), elements.get());
            instance.set(variable_, elements.get(), value_.size());
        } else {
            instance.set(variable_, &value_, 1);
        }
    }
    bool readFrom(Instance& instance) override {
        bool isNew = !std::exchange(wasRead_, true);
        if constexpr (IsArray) {
            const auto elements = std::make_unique<Element[]>(count_);
            instance.get(variable_, elements.get(), count_);
            isNew |=
                !std::equal(value_.cbegin(), value_.cend(), elements.get(), elements.get() + count_, isSame<Element>);
            value_.assign(elements.get(), elements.get() + count_);
        } else {
            Element element{};
            instance.get(variable_, &element, 1);
            isNew |= !isSame(element, value_);
            value_ = std::move(element);
        }
        return isNew;
    }
    void sendBy(AnyOutput& output) const override { static_cast<Output<Message>&>(output).send(value_); }

    void save(StateWriter& out) const override { out.write(value_, wasRead_); }
    void restore(StateReader& in) override { in.read(value_, wasRead_); }

private:
    Message value_{};
    bool wasRead_ = false;
};

template <class Element>
std::unique_ptr<VariableValue> makeTyped(const ModelVariable& variable, std::size_t count) {
    VariableValue* made = nullptr;
    if (variable.dimensions.empty()) {
        made = new TypedValue<Element, false>{variable, count};
    } else {
        made = new TypedValue<Element, true>{variable, count};
    }
    return std::unique_ptr<VariableValue>{made};
}

}  // namespace

std::unique_ptr<VariableValue> VariableValue::make(const ModelVariable& variable, std::size_t count) {
    // In the order of Type.
    constexpr std::array makers{makeTyped<double>,        makeTyped<float>,         makeTyped<std::int8_t>,
                                makeTyped<std::uint8_t>,  makeTyped<std::int16_t>,  makeTyped<std::uint16_t>,
                                makeTyped<std::int32_t>,  makeTyped<std::uint32_t>, makeTyped<std::int64_t>,
                                makeTyped<std::uint64_t>, makeTyped<bool>,          makeTyped<std::string>,
                                makeTyped<Bytes>};
    static_assert(makers.size() == typeCount);
    return makers.at(static_cast<std::size_t>(variable.type))(variable, count);
}

}  // namespace tickwork::fmi
