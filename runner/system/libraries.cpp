#include "libraries.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <set>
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

bool holds(const dl_phdr_info& object, const void* address) {
    return std::ranges::any_of(std::span{object.dlpi_phdr, object.dlpi_phnum}, [&](const Segment& segment) {
        const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - object.dlpi_addr - segment.p_vaddr;
        return segment.p_type == PT_LOAD && offset < segment.p_memsz;
    });
}

std::vector<std::string_view> listNeededLibraries(const dl_phdr_info& object) {
    const std::span segments{object.dlpi_phdr, object.dlpi_phnum};
    const auto segment = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &Segment::p_type);
    if (segment == segments.end()) return {};
    const std::span entries{reinterpret_cast<const ElfW(Dyn)*>(viewSegment(object, *segment).data()),
                            segment->p_memsz / sizeof(ElfW(Dyn))};
    const auto table = std::ranges::find(entries, DT_STRTAB, &ElfW(Dyn)::d_tag);
    // The dynamic linker has relocated this address, except on processors whose dynamic section is read-only.
    const ElfW(Addr) strings = table->d_un.d_ptr + (table->d_un.d_ptr < object.dlpi_addr ? object.dlpi_addr : 0);
    std::vector<std::string_view> names;
    for (const ElfW(Dyn) & entry : entries) {
        if (entry.d_tag == DT_NEEDED) names.emplace_back(reinterpret_cast<const char*>(strings + entry.d_un.d_val));
    }
    return names;
}

}  // namespace

std::optional<std::string> loadLibrary(const std::string& path) {
    if (::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr) return std::nullopt;
    return ::dlerror();
}

std::string findBuildIds(const std::vector<const void*>& addresses) {
    std::vector<dl_phdr_info> objects;
    const auto add = [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        static_cast<decltype(objects)*>(list)->push_back(*object);
        return 0;
    };
    ::dl_iterate_phdr(add, &objects);

    std::set<const dl_phdr_info*> seen;
    std::set<std::string> ids;
    const std::function<void(const dl_phdr_info&)> visit = [&](const dl_phdr_info& object) {
        if (!seen.insert(&object).second) return;
        ids.insert(readBuildId(object));
        for (const std::string_view name : listNeededLibraries(object)) {
            for (const dl_phdr_info& other : objects) {
                const std::string_view path = other.dlpi_name;
                if (path.ends_with(name) && !path.starts_with("/lib") && !path.starts_with("/usr/lib")) visit(other);
            }
        }
    };
    for (const void* address : addresses) {
        const auto holder =
            std::ranges::find_if(objects, [&](const dl_phdr_info& each) { return holds(each, address); });
        visit(holder != objects.end() ? *holder : objects.front());  // The program comes first.
    }
    return std::accumulate(ids.begin(), ids.end(), std::string{});
}

}  // namespace tickwork::os
