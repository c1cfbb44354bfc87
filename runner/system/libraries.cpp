#include "libraries.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>
#include <string_view>

namespace tickwork::os {
namespace {

using Segment = ElfW(Phdr);

std::string_view viewSegment(const dl_phdr_info& object, const Segment& segment) {
    return {reinterpret_cast<const char*>(object.dlpi_addr + segment.p_vaddr), segment.p_memsz};
}

std::string readBuildId(const dl_phdr_info& object) {
    std::string sizes;
    const std::span segments{object.dlpi_phdr, object.dlpi_phnum};
    for (const Segment& segment : segments) {
        if (segment.p_type != PT_NOTE) continue;
        const auto align = [step = std::max<std::size_t>(segment.p_align, 4)](std::size_t size) {
            return (size + step - 1) / step * step;
        };
        ElfW(Nhdr) note{};
        for (std::string_view notes = viewSegment(object, segment); notes.size() >= sizeof note;) {
            std::memcpy(&note, notes.data(), sizeof note);
            const std::size_t start = std::min(align(sizeof note + note.n_namesz), notes.size());
            if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU")) {
                return std::string{notes.substr(start, note.n_descsz)};
            }
            notes.remove_prefix(std::min(align(start + note.n_descsz), notes.size()));
        }
    }
    // The linker has left no id, so the sizes of code and data must do. Their bytes would change with each breakpoint.
    for (const Segment& segment : segments) sizes += std::to_string(segment.p_memsz) + ' ';
    return sizes;
}

}  // namespace

std::optional<std::string> loadLibrary(const std::string& path) {
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) return std::nullopt;
    return ::dlerror();
}

std::string findBuildId(const void* address) {
    struct Search {
        const char* address;
        std::optional<std::string> id;
    } search{static_cast<const char*>(address), {}};
    ::dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
            Search& state = *static_cast<Search*>(data);
            const bool holdsIt =
                std::any_of(object->dlpi_phdr, object->dlpi_phdr + object->dlpi_phnum, [&](auto& each) {
                    const std::string_view bytes = viewSegment(*object, each);
                    return each.p_type == PT_LOAD && !std::less{}(state.address, bytes.data()) &&
                           std::less{}(state.address, bytes.data() + bytes.size());
                });
            // The program comes first.
            if (holdsIt || !state.id) state.id = readBuildId(*object);
            return holdsIt ? 1 : 0;
        },
        &search);
    return search.id.value_or("");
}

}  // namespace tickwork::os
