#include <tickwork/config/error.h>
#include <tickwork/schedulers/process_group.h>

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <memory>

namespace tickwork {
namespace {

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
    return std::unique_ptr<ProcessGroup>{make()};
}

}  // namespace

bool ProcessGroup::isLaunched() {
    // Open MPI sets the first; MPICH and its descendants set the second.
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        if (const char* size = std::getenv(name)) return std::string_view{size} != "1";
    }
    return false;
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
