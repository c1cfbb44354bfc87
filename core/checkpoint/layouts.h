#pragma once

#include <tickwork/model/port.h>
#include <tickwork/model/state.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace tickwork::detail {

/// What the TICKWORK_STATE lists of a module class and of its bases come to.
struct ClassLayout {
    std::string name;
    std::vector<const StateClass*> levels;                    ///< The base comes first.
    std::vector<std::pair<std::string, std::string>> fields;  ///< Name and layout.
    std::string unlistedClass;  ///< One that may have data which no list covers, or empty.
};

/// Describes classes and members in the words by which a checkpoint is told from that of another model.
class Layouts {
public:
    const ClassLayout& of(Module& module);
    const std::string& of(const Member& member);

private:
    std::unordered_map<const std::type_info*, ClassLayout> classes_;
    std::unordered_map<const void*, std::string> members_;
};

/// False for parameters, which a checkpoint has apart, and for what the embedding program has attached.
bool isListedMember(const Member& member);
/// The links of a port that are the model's own.
std::vector<Route> listModelLinks(const Port& port);

}  // namespace tickwork::detail
