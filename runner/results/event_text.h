#pragma once

#include <tickwork/extension/event.h>
#include <tickwork/model/port.h>

#include <string>

namespace tickwork::detail {

/// Empty if the event carries nothing.
inline std::string nameOfMessageType(Event& event) {
    const MessageType* type = event.getMessage().type;
    return type == nullptr || *type->info == typeid(Nothing) ? std::string{} : type->getName();
}

}  // namespace tickwork::detail
