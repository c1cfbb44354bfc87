#include <tickwork/config/error.h>
#include <tickwork/model/module.h>

#include <algorithm>

namespace tickwork {
namespace {

std::string describeLayoutWithin(const Shape& shape, std::vector<const Shape*>& outer) {
    using enum FieldKind;
    if (shape.kind == Time) return "time";
    if (shape.kind == Duration && *shape.info == typeid(tickwork::Duration)) return "duration";
    if (shape.kind < Record) return shape.getName();
    if (std::ranges::find(outer, &shape) != outer.end()) return "...";
    constexpr std::array openings{"{", "(", "array<", "list<", "set<", "map<", "optional<", "variant<"};
    std::string text = openings.at(static_cast<std::size_t>(shape.kind) - static_cast<std::size_t>(Record));
    const std::vector<std::string> names = shape.getFieldNames();
    outer.push_back(&shape);
    for (std::size_t i = 0; const Shape* part : shape.getParts()) {
        if (i > 0) text += ", ";
        if (shape.kind == Record) text += names.at(i) + ": ";
        text += describeLayoutWithin(*part, outer);
        ++i;
    }
    outer.pop_back();
    return text + (shape.kind == Record ? '}' : shape.kind == Tuple ? ')' : '>');
}

}  // namespace

std::string detail::describeLayout(const Shape& shape) {
    std::vector<const Shape*> outer;
    return describeLayoutWithin(shape, outer);
}

std::string detail::printModulePath(const Module* module) { return module != nullptr ? module->getFullPath() : "none"; }

void StateWriter::writeMessage(MessageView message) {
    if (message.type->encode != nullptr) return message.type->encode(bytes, message.data);
    refuse(fmt::format("a message of type {} has no fields; give it a default constructor and TICKWORK_FIELDS",
                       message.type->getName()));
}

void StateWriter::writeDue(SimTime time, Priority priority, OrderKey order) {
    writeCount(static_cast<detail::WideCount>(time.ticks() - now_.ticks()));
    writeCount(static_cast<std::uint32_t>(priority.value));
    write(order);
}

void StateReader::require(bool holds) {
    if (!holds) throw Error("it is damaged: it has a value that no run can have");
}

std::uint64_t StateReader::readCount(std::uint64_t most) {
    const detail::WideCount count = detail::takeVarint(bytes);
    require(count <= most);
    return static_cast<std::uint64_t>(count);
}

StateReader::Due StateReader::readDue() {
    constexpr Ticks horizon = Ticks{1} << 125;
    const detail::WideCount wait = detail::takeVarint(bytes);
    require(wait < static_cast<detail::WideCount>(horizon - now_.ticks()));
    const Ticks time = now_.ticks() + static_cast<Ticks>(wait);
    const Priority priority{static_cast<int>(readCount(UINT32_MAX))};
    return {SimTime::fromTicks(time), priority, take<OrderKey>()};
}

}  // namespace tickwork
