#pragma once

#include <tickwork/tickwork.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include "arithmetic.h"

namespace workloads {

namespace tw = tickwork;
using std::chrono::nanoseconds;

/// A module with a stream and a tally.
class Node : public tw::Module {
protected:
    void see(Tag tag) { tally_.see(simTime().sinceEpoch().to<nanoseconds>().count(), tag); }
    nanoseconds exponential(double mean) { return nanoseconds{stream_.exponential(mean)}; }
    Stream& stream() { return stream_; }

private:
    friend class Workload;
    Stream stream_;
    Tally tally_;
};

/// A network of nodes, numbered in the order in which they are added, that prints the sum of their tallies at the end.
class Workload : public tw::Module {
public:
    Workload() { add<Judge>("judge"); }

    Tally getTotal() const {
        Tally total;
        for (const Node* node : nodes_) total += node->tally_;
        return total;
    }
    bool isParallelSafe() const override { return true; }
    /// Under MPI this process runs only some of the nodes; the fingerprint then stands in for the checksum.
    bool isWhole() const {
        return std::all_of(nodes_.begin(), nodes_.end(),
                           [](const Node* node) { return node->getPartition().isLocal(); });
    }

protected:
    template <class T>
    T& addNode(const char* name, const auto&... arguments) {
        T& node = add<T>(name, arguments...);
        enrol(node);
        return node;
    }
    /// Adds n nodes.
    template <class T>
    auto addNodes(const char* name, const auto&... arguments) {
        auto nodes = addVector<T>(name, n(), arguments...);
        for (int i = 0; i < n(); ++i) enrol(nodes[i]);
        return nodes;
    }

    tw::Param<int> n{this, "n", {.doc = "the size of the workload"}};
    tw::Param<int> seed{this, "seed", {.defaultValue = 1}};

private:
    class Judge : public tw::Module {
        void finish() override {
            const auto& workload = static_cast<const Workload&>(*getOwner());
            if (workload.isWhole()) workload.getTotal().print();
        }
    };

    void enrol(Node& node) {
        node.stream_ = Stream{static_cast<std::uint64_t>(seed()), nodes_.size()};
        nodes_.push_back(&node);
    }
    std::vector<const Node*> nodes_;
};

}  // namespace workloads
