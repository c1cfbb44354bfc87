#include "layouts.h"

#include <tickwork/embedding/module_state.h>

#include "list_items.h"
#include "module_extras.h"
#include "parameter_changes.h"

#include <cxxabi.h>

namespace tickwork {
namespace detail {
namespace {

/// The classes from Module, which is left out, down to this one. False if it does not derive from Module.
bool listLineage(const std::type_info& type, std::vector<const std::type_info*>& lineage) {
    bool isModule = false;
    if (type == typeid(Module)) return true;
    if (const auto* single = dynamic_cast<const abi::__si_class_type_info*>(&type)) {
        isModule = listLineage(*single->__base_type, lineage);
    } else if (const auto* several = dynamic_cast<const abi::__vmi_class_type_info*>(&type)) {
        for (const abi::__base_class_type_info& base : std::span{&several->__base_info[0], several->__base_count}) {
            isModule |= listLineage(*base.__base_type, lineage);
        }
    }
    if (isModule && std::ranges::find(lineage, &type) == lineage.end()) lineage.push_back(&type);
    return isModule;
}

bool isLibraryName(std::string_view name) { return name.starts_with("tickwork::"); }

ClassLayout describeClass(Module& module) {
    ClassLayout layout;
    layout.name = module.getClassName();
    layout.isLibraryClass = isLibraryName(layout.name);
    const std::size_t base = findBytes(module, module).start;
    layout.covered.push_back({base, base + measureData<Module>()});
    std::vector<const std::type_info*> lineage;
    listLineage(typeid(module), lineage);

    const std::type_info* withoutList = nullptr;
    std::size_t covered = measureData<Module>();
    for (const std::type_info* type : lineage) {
        const auto* level = TypeEntry::find<StateClass>(*type);
        if (level == nullptr) {
            if (withoutList == nullptr) withoutList = type;
            continue;
        }
        const std::vector<StateClass::Field> fields = level->describe(module);
        // A class in between has no list, so its size is unknown. It has no data if this class's data starts right
        // after that of the last class with a list.
        const auto isNext = [covered](const StateClass::Field& field) { return field.bytes.start == covered; };
        if (withoutList != nullptr && level->dataSize != covered && std::ranges::none_of(fields, isNext)) {
            layout.unlistedClass = demangle(*withoutList);
        }
        withoutList = nullptr;
        covered = level->dataSize;
        layout.levels.push_back(level);
        if (isLibraryName(demangle(*type))) layout.covered.push_back({base, base + level->dataSize});
        std::ranges::copy(level->findTransient(module), std::back_inserter(layout.covered));
        for (const StateClass::Field& field : fields) layout.covered.push_back(field.bytes);
        const std::vector<std::string> names = splitListItems(level->names);
        for (std::size_t i = 0; i < fields.size(); ++i) layout.fields.emplace_back(names.at(i), fields[i].layout);
    }
    if (nodeOf(module).hasUnlistedData) layout.unlistedClass = layout.name;
    layout.dataSize = covered;
    // A listed name may be a reference to something outside the object.
    std::erase_if(layout.covered, [covered](ByteRange range) { return range.start >= covered; });
    layout.covered.push_back({covered, covered});
    std::ranges::sort(layout.covered, {}, &ByteRange::start);
    return layout;
}

}  // namespace

const ClassLayout& Layouts::of(Module& module) {
    const auto found = classes_.find(&typeid(module));
    return found != classes_.end() ? found->second : classes_[&typeid(module)] = describeClass(module);
}

const std::string& Layouts::of(const Member& member) {
    const auto* port = member.getKind() <= MemberKind::Collector ? static_cast<const Port*>(&member) : nullptr;
    const MessageType* carried = port != nullptr ? &port->getMessageType() : nullptr;
    std::string& layout = members_[carried != nullptr ? static_cast<const void*>(carried) : &typeid(member)];
    if (layout.empty()) {
        layout = carried == nullptr          ? demangle(typeid(member))
                 : carried->shape != nullptr ? "port for " + describeLayout(*carried->shape)
                                             : "port for " + carried->getName();
    }
    return layout;
}

bool isListedMember(const Member& member) {
    const MemberKind kind = member.getKind();
    return kind != MemberKind::Parameter && kind != MemberKind::Collector && kind != MemberKind::Signal &&
           typeid(member) != typeid(ParameterPlan);
}

std::vector<Route> listModelLinks(const Port& port) {
    if (port.hasHandler()) return {};
    std::vector<Route> links = port.getLinks();
    std::erase_if(links, [](const Route& link) { return link.target->getKind() == MemberKind::Collector; });
    return links;
}

}  // namespace detail

std::vector<std::pair<std::string, FieldView>> viewState(Module& module) {
    detail::Layouts layouts;
    const detail::ClassLayout& layout = layouts.of(module);
    std::vector<std::pair<std::string, FieldView>> state;
    std::size_t index = 0;
    for (const detail::StateClass* level : layout.levels) {
        for (const detail::StateClass::Field& field : level->describe(module)) {
            const std::string& name = layout.fields[index++].first;
            if (field.shape == nullptr) continue;
            state.emplace_back(name, FieldView{field.shape, static_cast<char*>(dynamic_cast<void*>(&module)) +
                                                                static_cast<std::ptrdiff_t>(field.bytes.start)});
        }
    }
    return state;
}

std::vector<std::pair<std::string, std::string>> printDeclaredState(Module& module) {
    detail::ClassLayout layout = detail::Layouts{}.of(module);
    auto field = layout.fields.begin();
    for (const detail::StateClass* level : layout.levels) {
        for (std::string& text : level->print(module)) (field++)->second = std::move(text);
    }
    return std::move(layout.fields);
}

}  // namespace tickwork
