#pragma once

#include <tickwork/model/port.h>
#include <tickwork/model/state.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {

/// The combined TICKWORK_STATE lists of a module class and its bases.
struct ClassLayout {
    std::string name;
    std::vector<const StateClass*> levels;                    ///< The base comes first.
    std::vector<std::pair<std::string, std::string>> fields;  ///< Name and layout.
    std::string unlistedClass;    ///< The name of a class among them that may have unlisted data, or empty.
    bool isLibraryClass = false;  ///< One of Tickwork's own, which knows how to be restored.
    std::size_t dataSize = 0;
    /// The listed and the transient members, and the bases that are library classes, in the order of their addresses.
    /// The last range is empty, and lies at `dataSize`.
    std::vector<ByteRange> covered;
};

/// Describes classes and members as text. A restore compares these texts to detect a checkpoint of another model.
class Layouts {
public:
    const ClassLayout& of(Module& module);
    const std::string& of(const Member& member);

private:
    std::unordered_map<const std::type_info*, ClassLayout> classes_;
    std::unordered_map<const void*, std::string> members_;
};

/// False for parameters, which have their own section in a checkpoint, and for signals and collectors.
bool isListedMember(const Member& member);
/// The links of a port that are the model's own.
std::vector<Route> listModelLinks(const Port& port);

}  // namespace tickwork::detail
