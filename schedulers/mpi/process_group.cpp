#include <tickwork/config/error.h>
#include <tickwork/schedulers/process_group.h>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>

namespace tickwork {
namespace {

/// What the launcher has told this process through its environment.
struct Launch {
    std::optional<int> rank;
    std::optional<int> size;
};

std::optional<int> readLaunchNumber(const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::optional{std::atoi(text)} : std::nullopt;
}

std::optional<Launch> findLaunch() {
    if (const auto size = readLaunchNumber("OMPI_COMM_WORLD_SIZE"))
        return Launch{readLaunchNumber("OMPI_COMM_WORLD_RANK"), size};
    // MPICH and its descendants, and srun --mpi=pmi2.
    if (const auto size = readLaunchNumber("PMI_SIZE")) return Launch{readLaunchNumber("PMI_RANK"), size};
    // PMIx does not give the size this way, but srun does.
    if (const auto rank = readLaunchNumber("PMIX_RANK")) return Launch{rank, readLaunchNumber("SLURM_STEP_NUM_TASKS")};
    return std::nullopt;
}

/// An MPI library that does not understand the launcher believes that each process is the only one. Each would then do
/// all the work.
void requireSameView(const std::optional<Launch>& launch, const ProcessGroup& group) {
    if (!launch ||
        (launch->size.value_or(group.getSize()) == group.getSize() && launch->rank.value_or(0) < group.getSize())) {
        return;
    }
    throw Error(fmt::format(
        "the launcher started this process as rank {} of {}, but the MPI that Tickwork was built with sees {}; use "
        "that "
        "MPI's own mpirun, or give each process its own runs with -r and --no-mpi",
        launch->rank.value_or(0), launch->size ? std::to_string(*launch->size) : "several", group.getSize()));
}

std::unique_ptr<ProcessGroup> loadProcessGroup() {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&ProcessGroup::get), &self);
    const auto path = std::filesystem::path{self.dli_fname}.replace_filename("libtickwork_mpi.so");
    // Global, as Open MPI's own plug-ins look for its symbols there.
    void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (plugin == nullptr) {
        throw Error(
            fmt::format("MPI is not available ({}); install libopenmpi-dev and openmpi-bin, then build Tickwork "
                        "again",
                        dlerror()));
    }
    const auto make = reinterpret_cast<ProcessGroup* (*)()>(dlsym(plugin, "tickworkMakeProcessGroup"));
    if (make == nullptr) throw Error(fmt::format("{} is not Tickwork's MPI plug-in", path.native()));
    // MPI may change the environment.
    const std::optional<Launch> launch = findLaunch();
    std::unique_ptr<ProcessGroup> group{make()};
    requireSameView(launch, *group);
    return group;
}

}  // namespace

bool ProcessGroup::isLaunched() {
    const std::optional<Launch> launch = findLaunch();
    return launch && launch->size != 1;
}

ProcessGroup& ProcessGroup::get() {
    static const std::unique_ptr<ProcessGroup> group = loadProcessGroup();
    return *group;
}

std::vector<std::string> ProcessGroup::gather(std::string contribution) {
    if (getRank() != 0) {
        send(0, contribution);
        return {};
    }
    std::vector<std::string> all(getSize());
    all[0] = std::move(contribution);
    for (int rank = 1; rank < getSize(); ++rank) receive(rank, all[rank]);
    return all;
}

}  // namespace tickwork
