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

}  // namespace tickwork
