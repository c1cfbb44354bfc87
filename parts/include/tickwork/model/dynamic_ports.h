#pragma once

#include <tickwork/model/input.h>
#include <tickwork/model/output.h>

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace tickwork {

/// Takes the messages of an input whose type is known only at run time. It may move from them.
using MessageHandler = std::function<void(MessageView message)>;

/// The type of a port's messages, as a value.
class PortType {
public:
    template <class T>
    static PortType of() {
        return PortType{std::type_identity<T>{}};
    }
    /// One of "bool", "int", "int64", "double", "string" and "void". Any other name is an error.
    static PortType named(std::string_view name);

private:
    friend class DynamicPorts;

    template <class T>
    explicit PortType(std::type_identity<T> /*type*/) : makeInput_(makeInput<T>), makeOutput_(makeOutput<T>) {}

    template <class T>
    static std::unique_ptr<AnyInput> makeInput(Module* owner, std::string_view name, const MessageHandler* handler) {
        if (!*handler) return std::make_unique<Input<T>>(owner, name);
        const auto handle = [handler](MessageOf<T>&& message) { (*handler)(viewMessage(message)); };
        if constexpr (std::is_void_v<T>) {
            return std::make_unique<Input<T>>(owner, name, [handle] { handle({}); });
        } else {
            return std::make_unique<Input<T>>(owner, name, handle);
        }
    }
    template <class T>
    static std::unique_ptr<AnyOutput> makeOutput(Module* owner, std::string_view name, PortOptions options) {
        return std::make_unique<Output<T>>(owner, name, options);
    }

    std::unique_ptr<AnyInput> (*makeInput_)(Module*, std::string_view, const MessageHandler*);
    std::unique_ptr<AnyOutput> (*makeOutput_)(Module*, std::string_view, PortOptions);
};

/// Ports whose names and types come from data. It is a member of the module that owns them.
///
/// Each port is an ordinary Input<T> or Output<T>. Add them in the constructor or in build(), so that a checkpoint
/// finds them again.
class DynamicPorts {
public:
    explicit DynamicPorts(Module* owner) : owner_(owner) {}

    /// Without a handler, the input passes messages on, as that of a compound module does. A name that another port
    /// of the module has is an error.
    AnyInput& addInput(std::string_view name, PortType type, MessageHandler handler = {});
    AnyOutput& addOutput(std::string_view name, PortType type, PortOptions options = {});

    /// A missing port is an error that lists those there are.
    AnyInput& input(std::string_view name) const { return static_cast<AnyInput&>(find(name, MemberKind::Input)); }
    AnyOutput& output(std::string_view name) const { return static_cast<AnyOutput&>(find(name, MemberKind::Output)); }
    /// A port of another type is an error that names both types.
    template <class T>
    Input<T>& input(std::string_view name) const {
        return static_cast<Input<T>&>(requireType(input(name), typeid(MessageOf<T>)));
    }
    template <class T>
    Output<T>& output(std::string_view name) const {
        return static_cast<Output<T>&>(requireType(output(name), typeid(MessageOf<T>)));
    }

private:
    Port& find(std::string_view name, MemberKind kind) const;
    void requireFree(std::string_view name) const;
    static Port& requireType(Port& port, const std::type_info& type);

    Module* owner_;
    std::vector<std::unique_ptr<MessageHandler>> handlers_;
    std::vector<std::unique_ptr<Port>> ports_;
};

}  // namespace tickwork
