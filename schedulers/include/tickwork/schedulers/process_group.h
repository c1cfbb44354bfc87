#pragma once

#include <string>
#include <vector>

namespace tickwork {

class Config;

/// The processes that `mpirun` started together. Use it from one thread.
///
/// MPI lives in a plug-in that is loaded on first use, so that other runs neither need it nor pay for its start-up.
class ProcessGroup {
public:
    /// True if mpirun, srun or another MPI launcher started this process, unless it says that there is only one. Makes
    /// no MPI call.
    static bool isLaunched();
    /// Initialises MPI unless the program has; it is then finalised at exit, unless the program has. An Error if
    /// Tickwork was built without, or with an MPI that does not find the processes of this launcher.
    static ProcessGroup& get();

    virtual ~ProcessGroup() = default;
    virtual int getRank() const = 0;
    virtual int getSize() const = 0;
    /// Returns at once. The message is taken from `bytes`, which is left empty.
    virtual void send(int rank, std::string& bytes) = 0;
    /// Waits for the next message from that rank. An Error if its process has exited instead; the whole job then ends.
    virtual void receive(int rank, std::string& bytes) = 0;
    /// Says that no process will wait for this one any more, which spares it telling each when it exits.
    virtual void disband() {}

    /// Every process calls it. Rank 0 gets all contributions in rank order, the others none.
    std::vector<std::string> gather(std::string contribution);
};

/// True if the configuration has all processes work on one run, where otherwise they would share out a study's runs.
bool spansProcesses(const Config& config);

}  // namespace tickwork
