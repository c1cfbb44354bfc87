#include <tickwork/config/error.h>
#include <tickwork/extension/message_type.h>

#include <boost/core/demangle.hpp>

namespace tickwork {

std::string detail::demangle(const std::type_info& type) {
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    std::string name = boost::core::demangle(type.name());
    while (name.find(unnamed) != std::string::npos) name.erase(name.find(unnamed), unnamed.size());
    return name;
}

std::string MessageView::str(std::size_t limit) const {
    return type->shape != nullptr ? FieldView{type->shape, data}.str(limit) : type->getName();
}

std::string nameOfType(const std::type_info& type) {
    if (type == typeid(detail::Nothing)) return "void";
    return type == typeid(std::string) ? "std::string" : detail::demangle(type);
}

std::string MessageType::getName() const { return nameOfType(*info); }

void MessageType::requireEncodable(std::string_view purpose) const {
    if (encode != nullptr) return;
    throw Error(
        fmt::format("a message of type {} cannot be encoded for {}; give the type a default constructor and add "
                    "TICKWORK_FIELDS(field1, field2) to it, or a cereal `serialize` member",
                    getName(), purpose));
}

AnyMessage AnyMessage::copyFrom(MessageView message) {
    return {*message.type, [&](void* storage) { message.type->copy(storage, message.data); }};
}

AnyMessage AnyMessage::decode(const MessageType& type, std::string_view& bytes) {
    AnyMessage message = makeDefault(type);
    type.shape->decode(bytes, message.view().data);
    return message;
}

AnyMessage& AnyMessage::operator=(AnyMessage&& other) noexcept {
    if (this != &other) {
        if (type_ != nullptr) reset();
        takeFrom(other);
    }
    return *this;
}

void* AnyMessage::allocate(const MessageType& type) {
    return operator new (type.size, std::align_val_t{type.alignment});
}

void AnyMessage::deallocate(const MessageType& type, void* block) {
    operator delete (block, std::align_val_t{type.alignment});
}

void AnyMessage::reset() noexcept {
    const MessageType& type = *std::exchange(type_, nullptr);
    if (isInline(type)) return;
    type.destroy(storage_.heap);
    deallocate(type, storage_.heap);
}

}  // namespace tickwork
