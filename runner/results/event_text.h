#pragma once

#include <tickwork/extension/event.h>
#include <tickwork/model/port.h>

#include <string>

namespace tickwork::detail {

/// The port that an event is for, or "timer".
inline std::string nameOfEvent(const Event& event) {
    return event.getPort() != nullptr ? event.getPort()->getFullName() : "timer";
}

/// Empty if the event carries nothing.
inline std::string nameOfMessageType(Event& event) {
    const MessageType* type = event.getMessage().type;
    return type == nullptr || *type->info == typeid(Nothing) ? std::string{} : type->getName();
}

}  // namespace tickwork::detail
