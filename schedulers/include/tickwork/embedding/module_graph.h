#pragma once

#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <cstddef>
#include <span>
#include <vector>

namespace tickwork {

/// A module and all that is inside it, with their ports and connections, as they are now. It points into the model, so
/// use it before the next event runs. `-q topology`, the report, recordings and the control protocol all read this.
class ModuleGraph {
public:
    /// The index that stands for a module outside the graph.
    static constexpr std::size_t outside = SIZE_MAX;

    struct Node {
        Module* module;
        std::size_t parent;       ///< `outside` for the root.
        bool isCarrier;           ///< A Link or another channel, which is drawn as part of its connection.
        bool isCompound = false;  ///< It has a child that is no carrier.
        std::size_t firstPort = 0;
        std::size_t portCount = 0;
    };
    /// One call of `connect`. So a shared bus has one connection for each host, and not one for each pair of hosts.
    struct Connection {
        const Port* source;
        const Port* target;
        std::size_t from;  ///< The node of the source's module.
        std::size_t to;    ///< The node of the target's module, or `outside`.
        Duration delay;
        const Carrier* carrier;  ///< Null for a plain connection.
    };

    explicit ModuleGraph(const Module& root);

    /// Each module comes before its children, and those come in the order of their creation.
    const std::vector<Node>& getNodes() const { return nodes_; }
    /// In declaration order. Collectors only look on, so neither they nor their connections are part of the graph.
    std::span<const Port* const> getPorts(const Node& node) const {
        return std::span{ports_}.subspan(node.firstPort, node.portCount);
    }
    /// In the order of their source ports. They are worked out at each call.
    std::vector<Connection> listConnections() const;

private:
    void add(Module& module, std::size_t parent);

    std::vector<Node> nodes_;
    std::vector<const Port*> ports_;
};

}  // namespace tickwork
