#pragma once

#include <tickwork/config/config.h>
#include <tickwork/embedding/result_data.h>

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

class Simulation;

/// A network at a size that can be drawn. In a large one, a node stands for all the elements of a module vector.
struct NetworkSketch {
    struct Node {
        std::string path;  ///< Below the network, as in "host[*].app".
        std::string className;
        std::size_t modules = 0;
    };
    struct Link {
        std::size_t from = 0;
        std::size_t to = 0;
        std::size_t connections = 0;
    };

    std::string name;
    std::size_t modules = 0;
    std::size_t connections = 0;
    std::size_t modulesLeftOut = 0;
    std::vector<Node> nodes;
    std::vector<Link> links;
};

/// What tables and reports need to know of a run, once its simulation is gone.
struct RunSummary {
    enum class Detail {
        Table,   ///< Scalars only.
        Report,  ///< Also the network, histograms and thinned vectors.
    };

    using RepeatedPaths = std::map<std::string, std::size_t, NaturalOrder>;

    /// Call it before the run, so that the simulation keeps what that detail needs.
    static void prepare(Simulation& simulation, Detail detail);
    /// Call it after the run has finished or failed.
    static RunSummary of(Simulation& simulation, Detail detail);

    /// For another process of the same program.
    std::string toBytes() const;
    static RunSummary fromBytes(std::string_view bytes);

    std::string configName;
    std::string description;
    std::size_t runNumber = 0;
    std::vector<Variable> variables;  ///< Without `repetition`.
    std::string seedSet;
    SimTime endTime;
    ResultData results;
    /// The paths that several modules had in turn, with their number. Their scalars are combined into one set.
    RepeatedPaths repeatedPaths;
    /// A summary stays small: of a large network, it holds the results of the first elements of each module vector.
    std::size_t scalarsLeftOut = 0;
    std::size_t plotsLeftOut = 0;  ///< Histograms and vectors.
    NetworkSketch network;
};

/// Gathers the summaries of a study, in any order. Only as many keep their network, histograms and vectors as a report
/// can show, so a long study needs little memory.
class RunCollection {
public:
    void add(RunSummary run);
    std::span<const RunSummary> getRuns() const { return runs_; }

private:
    std::vector<RunSummary> runs_;
    std::vector<std::size_t> illustrated_;  ///< The places of those that have kept everything.
};

}  // namespace tickwork
