#include "partitioning/metis_cut.h"

#include <tickwork/config/error.h>

#include <dlfcn.h>
#include <fmt/format.h>
#include <metis.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <numeric>

namespace tickwork::parallel {
namespace {

/// METIS has 28 KB of thread-local data, which each thread of each run would clear. So only a run that needs it loads
/// it.
void* findMetisFunction(const char* name) {
    static void* const library = ::dlopen(TICKWORK_METIS_LIBRARY, RTLD_NOW);
    void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (function == nullptr) {
        throw Error(fmt::format("dividing the network needs {} (the package libmetis5)", TICKWORK_METIS_LIBRARY));
    }
    return function;
}
#define TICKWORK_METIS(name) reinterpret_cast<decltype(&METIS_##name)>(findMetisFunction("METIS_" #name))

/// Shields the program from a call of METIS, which reseeds the generator behind rand() and draws from it. METIS also
/// takes over two signals, and gives them back without their flags.
class ProcessStateGuard {
public:
    ProcessStateGuard() {
        sigset_t termination;
        sigemptyset(&termination);
        sigaddset(&termination, SIGTERM);
        pthread_sigmask(SIG_BLOCK, &termination, &mask_);
        sigaction(SIGTERM, nullptr, &onTermination_);
        sigaction(SIGABRT, nullptr, &onAbort_);
    }
    ~ProcessStateGuard() {
        setstate(programsGenerator_);
        sigaction(SIGTERM, &onTermination_, nullptr);
        sigaction(SIGABRT, &onAbort_, nullptr);
        pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    }

private:
    static inline std::mutex mutex;
    std::lock_guard<std::mutex> lock_{mutex};
    std::array<std::int32_t, 32> metisGenerator_{};
    char* programsGenerator_ = initstate(1, reinterpret_cast<char*>(metisGenerator_.data()), sizeof metisGenerator_);
    sigset_t mask_{};
    struct sigaction onTermination_ {};
    struct sigaction onAbort_ {};
};

}  // namespace

std::vector<int> cutWithMetis(std::span<const std::uint64_t> weights, std::vector<std::pair<int, int>> edges,
                              std::span<const std::uint64_t> shares) {
    // With fewer vertices, METIS leaves parts empty, and complains on standard output.
    constexpr std::uint64_t leastVerticesPerPart = 4;
    const std::uint64_t total = std::accumulate(weights.begin(), weights.end(), std::uint64_t{0});
    if (edges.empty() || shares.size() < 2 || weights.size() < leastVerticesPerPart * shares.size() ||
        *std::max_element(weights.begin(), weights.end()) > *std::min_element(shares.begin(), shares.end())) {
        return {};
    }

    // METIS adds up the weights in 32 bits.
    const std::uint64_t divisor = total / (std::uint64_t{1} << 29) + 1;
    std::vector<idx_t> vertexWeights;
    for (const std::uint64_t weight : weights) vertexWeights.push_back(static_cast<idx_t>(weight / divisor));
    const auto sharesTotal = static_cast<real_t>(std::accumulate(shares.begin(), shares.end(), std::uint64_t{0}));
    std::vector<real_t> fractions;
    for (const std::uint64_t share : shares) fractions.push_back(static_cast<real_t>(share) / sharesTotal);

    for (std::size_t edge = edges.size(); edge-- > 0;) edges.emplace_back(edges[edge].second, edges[edge].first);
    std::sort(edges.begin(), edges.end());
    std::vector<idx_t> firstNeighbour(weights.size() + 1);
    std::vector<idx_t> neighbours;
    std::vector<idx_t> edgeWeights;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
        if (edge == 0 || edges[edge] != edges[edge - 1]) {
            ++firstNeighbour[edges[edge].first + 1];
            neighbours.push_back(edges[edge].second);
            edgeWeights.push_back(0);
        }
        ++edgeWeights.back();
    }
    std::partial_sum(firstNeighbour.begin(), firstNeighbour.end(), firstNeighbour.begin());

    std::array<idx_t, METIS_NOPTIONS> options{};
    TICKWORK_METIS(SetDefaultOptions)(options.data());
    options[METIS_OPTION_SEED] = 1;
    auto vertexCount = static_cast<idx_t>(weights.size());
    auto partCount = static_cast<idx_t>(shares.size());
    idx_t constraints = 1;
    idx_t cutSize = 0;
    std::vector<idx_t> parts(weights.size());
    const ProcessStateGuard guard;
    const int status = TICKWORK_METIS(PartGraphRecursive)(
        &vertexCount, &constraints, firstNeighbour.data(), neighbours.data(), vertexWeights.data(), nullptr,
        edgeWeights.data(), &partCount, fractions.data(), nullptr, options.data(), &cutSize, parts.data());
    if (status != METIS_OK)
        throw Error(status == METIS_ERROR_MEMORY ? "METIS has run out of memory" : "METIS has failed");
    return {parts.begin(), parts.end()};
}

}  // namespace tickwork::parallel
