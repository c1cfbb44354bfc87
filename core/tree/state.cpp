#include <tickwork/config/error.h>
#include <tickwork/model/port.h>
#include <tickwork/model/state.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace tickwork {
namespace {

/// A library may be loaded while another thread saves.
struct TypeEntries {
    static TypeEntries& get() {
        static TypeEntries entries;
        return entries;
    }

    std::mutex mutex;
    std::multimap<std::string_view, const detail::TypeEntry*> byName;
};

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

detail::TypeEntry::TypeEntry(const std::type_info& type, const void* content) : type_(type), content_(content) {
    const std::lock_guard lock{TypeEntries::get().mutex};
    TypeEntries::get().byName.emplace(type.name(), this);
}

detail::TypeEntry::~TypeEntry() {
    const std::lock_guard lock{TypeEntries::get().mutex};
    auto& all = TypeEntries::get().byName;
    all.erase(
        std::find_if(all.lower_bound(type_.name()), all.end(), [this](auto& each) { return each.second == this; }));
}

const void* detail::TypeEntry::find(const std::type_info& type) {
    const std::lock_guard lock{TypeEntries::get().mutex};
    const auto [first, last] = TypeEntries::get().byName.equal_range(type.name());
    // Clang compares the types of unnamed namespaces by name, so the very same object goes first.
    auto found = std::find_if(first, last, [&](auto& each) { return &each.second->type_ == &type; });
    const bool isLocal = std::string_view{type.name()}.find("_GLOBAL__N_") != std::string_view::npos;
    if (found == last && !isLocal) found = first;
    return found != last ? found->second->content_ : nullptr;
}

const void* detail::TypeEntry::find(std::string_view name) {
    const std::lock_guard lock{TypeEntries::get().mutex};
    const auto [first, last] = TypeEntries::get().byName.equal_range(name);
    const bool isLocal = name.find("_GLOBAL__N_") != std::string_view::npos;
    return first == last || (isLocal && std::next(first) != last) ? nullptr : first->second->content_;
}

void StateWriter::writeCount(detail::WideCount count) {
    for (; count >= 0x80; count >>= 7) bytes.push_back(static_cast<char>((count & 0x7F) | 0x80));
    bytes.push_back(static_cast<char>(count));
}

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

detail::WideCount StateReader::readWideCount() {
    detail::WideCount count = 0;
    for (int shift = 0;; shift += 7) {
        require(!bytes.empty() && shift < 126);
        const auto byte = static_cast<unsigned char>(bytes.front());
        bytes.remove_prefix(1);
        count |= detail::WideCount{byte & 0x7FU} << shift;
        if (byte < 0x80) return count;
    }
}

std::uint64_t StateReader::readCount(std::uint64_t most) {
    const detail::WideCount count = readWideCount();
    require(count <= most);
    return static_cast<std::uint64_t>(count);
}

StateReader::Due StateReader::readDue() {
    constexpr Ticks horizon = Ticks{1} << 125;
    const Ticks time = now_.ticks() + static_cast<Ticks>(readWideCount());
    require(time < horizon);
    const Priority priority{static_cast<int>(readCount(UINT32_MAX))};
    return {SimTime::fromTicks(time), priority, take<OrderKey>()};
}

}  // namespace tickwork
