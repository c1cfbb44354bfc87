#pragma once

#include <tickwork/config/config.h>
#include <tickwork/embedding/result_data.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

class Simulation;

namespace detail {
class VectorOutliner;
}

/// Modules and the connections between them, at a size that can be drawn.
struct NetworkGraph {
    struct Node {
        std::string path;  ///< Below the network, as in "host[3].app" or "host[*].app".
        std::string className;
        std::size_t modules = 0;
    };
    struct Link {
        std::size_t from = 0;
        std::size_t to = 0;
        std::size_t connections = 0;
    };

    std::vector<Node> nodes;
    std::vector<Link> links;
    std::size_t modulesLeftOut = 0;
};

struct NetworkSketch {
    std::string name;
    std::size_t modules = 0;
    std::size_t connections = 0;
    NetworkGraph whole;     ///< A node for each module.
    NetworkGraph families;  ///< A node for each family of like modules, such as the elements of a vector.
};

/// How the values of several modules became one.
enum class Folding {
    Total,
    Lowest,
    Highest,
    Last,
    AllSamples,  ///< The mean or deviation of their samples taken together.
    Mean,
};

/// A scalar of one module, or the same scalar of a family of like modules folded into one.
struct SummaryScalar {
    static constexpr std::size_t unchosen = SIZE_MAX;

    std::string module;  ///< "Net.host[3]", or "Net.host[*]" for the family.
    std::string name;
    std::string unit;
    double value = 0;
    /// How many values were folded into this one: those of a family, or of modules that had the path in turn.
    std::size_t records = 1;
    Folding folding = Folding::Mean;
    bool isFamily = false;
    std::size_t familySize = 1;
    /// The place of the first pattern that matches it, among those of `repeat-until` or `select-best`, and then
    /// `summary-results`.
    std::size_t choice = unchosen;
};

struct SummaryHistogram {
    std::string module;
    HistogramResult histogram;
};

/// What a vector did from `begin` to `end`.
struct VectorStretch {
    SimTime begin;
    SimTime end;
    double weight = 0;  ///< Samples, or the seconds for which a Level was recorded.
    double mean = 0;
    double min = 0;
    double max = 0;
    bool followsGap = false;
};

/// A vector in bounded memory. It keeps the mean, the extremes and the times at which nothing was recorded.
struct VectorOutline {
    static constexpr std::size_t mostStretches = 1500;

    std::string module;
    std::string name;
    std::string unit;
    bool holdsValue = false;
    bool advisesWarmup = false;  ///< It belongs to a leading result, and was recorded from the warm-up's end.
    Duration width = {};         ///< The longest that a stretch can be, or zero if each is one sample.
    std::vector<VectorStretch> stretches = {};
};

/// A time for which a case held one unit of a resource. Its times are seconds since t = 0.
struct ActivitySpan {
    friend auto operator<=>(const ActivitySpan&, const ActivitySpan&) = default;

    double started = 0;
    std::string resource;
    int unit = 0;
    std::string caseName;
    double requested = 0;
    double ended = 0;  ///< The end of the run, if it is unfinished.
    std::string outcome;
};

/// A resource's work after the warm-up, for each hour of the week from Monday 00:00. NaN stands for no data.
struct ResourceWeek {
    std::string resource;
    std::vector<double> unitsInUse;  ///< The mean over time.
    std::vector<double> waits;       ///< The mean, in seconds, of the requests that came in that hour and were served.
};

/// An activity log in bounded memory.
struct ActivityOutline {
    static constexpr std::size_t mostSpans = 2000;
    static constexpr std::size_t mostResources = 24;

    std::vector<ActivitySpan> spans;  ///< The first after the warm-up, by their start.
    std::size_t spansLeftOut = 0;
    double until = 0;                 ///< Up to this time, `spans` lacks none.
    std::vector<ResourceWeek> weeks;  ///< Empty unless the run has a start date.
    std::size_t resourcesLeftOut = 0;
};

/// What tables and reports need to know of a run, once its simulation is gone. It stays small however large the network
/// is, and has the results that matter most first.
struct RunSummary {
    enum class Detail {
        Table,   ///< Scalars, and the vectors that advise on the warm-up.
        Report,  ///< Also the network, histograms, activities and further vectors.
    };

    /// For another process of the same program.
    std::string toBytes() const;
    static RunSummary fromBytes(std::string_view bytes);

    std::size_t runNumber = 0;
    std::vector<Variable> variables;  ///< Without `repetition`.
    std::string repetition;
    std::string seedSet;
    std::string restoredFrom;         ///< What `restore-from` names, if anything.
    bool hasRestoredSamples = false;  ///< That checkpoint was saved after the warm-up.
    std::optional<double> startDate;  ///< That of t = 0, in seconds since 1970.
    SimTime startTime;
    SimTime warmupEnd;
    SimTime endTime;
    std::optional<std::string> partialReason;
    std::vector<SummaryScalar> scalars;
    std::vector<SummaryHistogram> histograms;
    std::vector<VectorOutline> vectors;
    std::size_t scalarsLeftOut = 0;         ///< Not counting those that are part of a family's.
    std::vector<std::string> namesLeftOut;  ///< The paths of those scalars, for a report.
    std::size_t histogramsLeftOut = 0;
    std::size_t vectorsLeftOut = 0;
    NetworkSketch network;
    ActivityOutline activities;
};

/// Follows a run, to summarise it. Create it before the network is initialised, and destroy it before the simulation.
/// It is a sink for the vectors, so they leave memory unless Results::setVectorRetention() keeps them.
class RunSummarizer {
public:
    RunSummarizer(Simulation& simulation, RunSummary::Detail detail);
    RunSummarizer(const RunSummarizer&) = delete;
    RunSummarizer& operator=(const RunSummarizer&) = delete;
    ~RunSummarizer();

    /// Names the file that `record-activities` has written. A summary for a report then outlines it.
    void setActivityLog(std::string path) { activityLog_ = std::move(path); }
    /// Call it once, after the run has finished or failed.
    RunSummary summarize();
    /// For results that were read from the files of a run.
    RunSummary summarize(SimTime endTime);

private:
    Simulation& simulation_;
    RunSummary::Detail detail_;
    std::unique_ptr<detail::VectorOutliner> outliner_;
    std::string activityLog_;
};

}  // namespace tickwork
