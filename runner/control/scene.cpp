#include "scene.h"

#include <tickwork/config/expression.h>
#include <tickwork/embedding/module_graph.h>
#include <tickwork/embedding/simulation.h>
#include <tickwork/extension/event_hash.h>
#include <tickwork/model/link.h>
#include <tickwork/model/look.h>
#include <tickwork/model/resource.h>
#include <tickwork/model/store.h>
#include <tickwork/model/tank.h>

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

namespace tickwork::control {
namespace {

const Option positionOption{{.name = "view-position",
                             .type = OptionType::Custom,
                             .doc = "Where the view draws a module, as x and y: [100m, 20m].",
                             .perObject = true}};

constexpr std::size_t mostNodes = 5000;
constexpr std::size_t mostFoldedNodes = 100;
constexpr std::size_t mostEdges = 20'000;
/// With more nodes than this there is no room for their texts and queues.
constexpr std::size_t mostDetailedNodes = 100;
constexpr std::size_t mostQueuesOfChild = 4;
constexpr std::size_t mostOwnQueues = 40;
constexpr std::size_t mostProcessesInList = 60;
constexpr std::size_t longestLabel = 200;

/// The children that are no carriers. It stops collecting them when they are too many to draw.
struct Children {
    explicit Children(const Module& level) {
        level.forEachChild([this](Module& child) {
            ++count;
            if (drawn.size() <= mostNodes && dynamic_cast<const Carrier*>(&child) == nullptr) drawn.push_back(&child);
        });
        isFolded = drawn.size() > mostNodes;
        if (isFolded) drawn.clear();
    }

    std::vector<Module*> drawn;
    std::size_t count = 0;
    bool isFolded = false;
};

/// A folded graph is costly to make, so it counts as changed only when its size has doubled or halved.
std::string findVersion(const Module& level, const Children& children) {
    std::uint64_t hash = children.isFolded ? std::bit_width(children.count) : children.count;
    const auto add = [&hash](const Module& module) {
        hash = hashText(hash, module.getName()) + module.getIndex();
        module.forEachMember([&hash](const Member& member) {
            if (member.getKind() == MemberKind::Other) ++hash;
            if (member.getKind() <= MemberKind::Requestor) hash += static_cast<const Port&>(member).getLinks().size();
        });
    };
    add(level);
    for (const Module* child : children.drawn) add(*child);
    return fmt::format("{:x}", hash);
}

const Look::Traits* findLook(const Module& module) {
    const Look* found = nullptr;
    module.forEachMember([&found](const Member& member) {
        if (found == nullptr && member.getKind() == MemberKind::Other) found = dynamic_cast<const Look*>(&member);
    });
    return found != nullptr ? &found->getTraits() : nullptr;
}

/// From the module's own Look, or else from that of the only child that has this trait.
template <class T>
std::optional<T> readTrait(const Module& module, std::function<T()> Look::Traits::*trait) {
    const auto hasTrait = [trait](const Look::Traits* look) { return look != nullptr && look->*trait; };
    const Look::Traits* found = findLook(module);
    if (hasTrait(found)) return (found->*trait)();
    std::size_t count = 0;
    module.forEachChild([&](const Module& child) {
        const Look::Traits* look = count < 2 ? findLook(child) : nullptr;
        if (hasTrait(look) && ++count == 1) found = look;
    });
    return count == 1 ? std::optional{(found->*trait)()} : std::nullopt;
}

/// Lengths count in metres, and plain numbers as they are.
std::optional<Look::Point> readPosition(const Module& module) {
    const Config& config = module.getSimulation()->getConfig();
    if (!config.isSetAnywhere(positionOption)) return std::nullopt;
    const std::string path = module.getFullPath();
    const std::optional<std::string> text = config.getString(positionOption, path);
    if (!text) return std::nullopt;
    try {
        const Value value = Expression::parse(*text).evaluate();
        if (value.type() != Value::Type::List || value.toList().size() != 2) throw Error("expected [x, y]");
        const auto read = [](const Value& each) { return each.toDouble(each.unit().isNone() ? Unit{} : Unit{"m"}); };
        return Look::Point{read(value.toList()[0]), read(value.toList()[1])};
    } catch (const Error& error) {
        config.find(positionOption, path)->fail(error.what());
    }
}

FieldJson describeProcesses(const std::vector<ProcessRef>& processes) {
    FieldJson list = FieldJson::array();
    for (const ProcessRef& process : processes) {
        if (list.size() == mostProcessesInList) break;
        if (!process.isAlive()) continue;
        list.push_back({{"module", process.getModule()->getFullPath()},
                        {"name", process.getName()},
                        {"number", process.getNumber()},
                        {"wait", process.describeWait()}});
    }
    return list;
}

/// Null unless the member is a resource, a store or a tank. An unbounded capacity is null too.
FieldJson describeQueue(const Member& member) {
    const auto describe = [&](const char* kind, auto level, const auto& queue, const std::vector<ProcessRef>& served) {
        const bool isBounded = static_cast<double>(queue.getCapacity()) < 0x1p62;
        return FieldJson{{"name", member.getFullName()},
                         {"kind", kind},
                         {"level", level},
                         {"capacity", isBounded ? FieldJson(queue.getCapacity()) : FieldJson{}},
                         {"length", queue.getQueueLength()},
                         {"served", describeProcesses(served)},
                         {"waiting", describeProcesses(queue.listWaiting())}};
    };
    if (const auto* resource = dynamic_cast<const Resource*>(&member)) {
        return describe("resource", resource->getInUse(), *resource, resource->listHolders());
    }
    if (const auto* store = dynamic_cast<const queueing::StoreBase*>(&member)) {
        const auto* level = member.getOwner()->findMember<Level>(member.getFullName() + ".level");
        return describe("store", level != nullptr ? level->get() : 0, *store, {});
    }
    const auto* tank = dynamic_cast<const Tank*>(&member);
    return tank != nullptr ? describe("tank", tank->getLevel(), *tank, {}) : FieldJson{};
}

FieldJson describeQueues(const Module& module, std::size_t most) {
    FieldJson list = FieldJson::array();
    module.forEachMember([&](const Member& member) {
        if (member.getKind() != MemberKind::Other || list.size() == most) return;
        if (FieldJson queue = describeQueue(member); !queue.is_null()) list.push_back(std::move(queue));
    });
    return list;
}

/// Its str() or else its first levels, such as "length 3". Those of a queue have a dot in their names.
std::string summarise(const Module& module) {
    if (std::string text = module.str(); !text.empty()) return text;
    std::string text;
    module.forEachMember([&text](const Member& member) {
        const auto* level = member.getKind() == MemberKind::Statistic ? dynamic_cast<const Level*>(&member) : nullptr;
        if (level == nullptr || text.size() > longestLabel || level->getName().find('.') != std::string::npos) return;
        text += fmt::format("{}{} {:.4g}", text.empty() ? "" : ", ", level->getFullName(), level->get());
    });
    return text;
}

FieldJson describeLook(const Module& module, bool isDetailed, std::size_t mostQueues) {
    FieldJson json = FieldJson::object();
    const Look::Traits* look = findLook(module);
    if (const auto position = readTrait(module, &Look::Traits::position)) json["at"] = {position->x, position->y};
    if (const double reach = readTrait(module, &Look::Traits::reach).value_or(0); reach > 0) json["reach"] = reach;
    const std::string color = readTrait(module, &Look::Traits::color).value_or("");
    if (!color.empty()) json["color"] = color.substr(0, longestLabel);
    if (look != nullptr && look->label) json["label"] = look->label().substr(0, longestLabel);
    if (!isDetailed) return json;
    if (!json.contains("label")) json["label"] = summarise(module).substr(0, longestLabel);
    json["queues"] = describeQueues(module, mostQueues);
    return json;
}

/// Gives each module of a graph the node that it is drawn as. Node 0 is the level itself.
class Nodes {
public:
    Nodes(const ModuleGraph& graph, bool isFolded, bool isDetailed) : isFolded_(isFolded), isDetailed_(isDetailed) {
        for (const ModuleGraph::Node& node : graph.getNodes()) {
            const bool isChild = node.parent == 0 && !node.isCarrier;
            nodeOf_.push_back(nodeOf_.empty() || isChild ? add(node) : nodeOf_[node.parent]);
        }
    }

    std::size_t find(std::size_t module) const { return module == ModuleGraph::outside ? 0 : nodeOf_[module]; }
    FieldJson takeJson() {
        for (std::size_t node = 0; node < counts_.size(); ++node) json_[node]["count"] = counts_[node];
        return std::move(json_);
    }

private:
    std::size_t add(const ModuleGraph::Node& node) {
        const Module& module = *node.module;
        const bool isLevel = nodeOf_.empty();
        const bool isSurplus =
            isFolded_ && families_.size() >= mostFoldedNodes && !families_.contains(module.getName());
        if (isFolded_ && !isLevel) {
            const auto [family, isNew] = families_.try_emplace(isSurplus ? "" : module.getName(), counts_.size());
            if (!isNew) return ++counts_[family->second], family->second;
        }
        const bool isFamily = isFolded_ && !isLevel && module.getIndex() >= 0;
        const std::size_t queues = describeQueues(module, isLevel ? mostOwnQueues : mostQueuesOfChild).size();
        FieldJson& json = json_.emplace_back();
        json = {
            {"name", isSurplus  ? "*"
                     : isFamily ? module.getName() + "[*]"
                                : module.getFullName()},
            {"type", isSurplus ? "other modules" : module.getClassName()},
            {"queues", isLevel || isDetailed_ ? queues : 0},
            {"opens", !isFamily && !isSurplus && (node.isCompound || queues > 0 || !listProcesses(module).empty())}};
        if (!isLevel && !isFolded_) {
            std::optional<Look::Point> position = readTrait(module, &Look::Traits::position);
            if (!position) position = readPosition(module);
            if (position) json["at"] = {position->x, position->y};
        }
        counts_.push_back(1);
        return counts_.size() - 1;
    }

    bool isFolded_;
    bool isDetailed_;
    std::vector<std::size_t> nodeOf_;
    std::vector<std::size_t> counts_;
    std::unordered_map<std::string, std::size_t> families_;
    FieldJson json_ = FieldJson::array();
};

}  // namespace

FieldJson describeGraph(Module& level) {
    const Children children{level};
    const ModuleGraph graph{level};
    Nodes nodes{graph, children.isFolded, !children.isFolded && children.drawn.size() <= mostDetailedNodes};
    std::map<std::pair<std::size_t, std::size_t>, const Carrier*> carriers;
    for (const ModuleGraph::Connection& connection : graph.listConnections()) {
        const std::pair ends{nodes.find(connection.from), nodes.find(connection.to)};
        if (ends.first != ends.second) carriers.try_emplace(ends, connection.carrier);
    }
    FieldJson edges = FieldJson::array();
    for (const auto& [ends, carrier] : carriers) {
        if (edges.size() == mostEdges) break;
        edges.push_back({ends.first, ends.second, carrier != nullptr ? carrier->getFullPath() : ""});
    }
    FieldJson list = nodes.takeJson();
    // The only position inside a node, such as that of its mobility, tells where the node is. It makes no plane.
    const auto hasPosition = [](const FieldJson& node) { return node.contains("at"); };
    if (level.getOwner() != nullptr && std::ranges::count_if(list, hasPosition) == 1) {
        std::ranges::find_if(list, hasPosition)->erase("at");
    }
    return {{"path", level.getFullPath()},    {"version", findVersion(level, children)},
            {"is_folded", children.isFolded}, {"edges_left_out", carriers.size() - edges.size()},
            {"nodes", std::move(list)},       {"edges", std::move(edges)}};
}

FieldJson describeScene(Module& level) {
    const Children children{level};
    const bool isDetailed = children.drawn.size() <= mostDetailedNodes;
    FieldJson nodes = FieldJson::array();
    nodes.push_back(describeLook(level, true, mostOwnQueues));
    FieldJson down = FieldJson::array();
    for (const Module* child : children.drawn) {
        nodes.push_back(describeLook(*child, isDetailed, mostQueuesOfChild));
        child->forEachChild([&down](const Module& each) {
            const auto* link = dynamic_cast<const Link*>(&each);
            if (link != nullptr && !link->isUp()) down.push_back(link->getFullPath());
        });
    }
    return {{"version", findVersion(level, children)},
            {"nodes", std::move(nodes)},
            {"down", std::move(down)},
            {"processes", describeProcesses(listProcesses(level))}};
}

}  // namespace tickwork::control
