#include <tickwork/embedding/module_state.h>

#include "layouts.h"

namespace tickwork {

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
