// The plug-in libtickwork_mpi.so: the only code that calls MPI. A failed call ends all ranks, as is MPI's default.

#include <tickwork/config/error.h>
#include <tickwork/schedulers/process_group.h>

#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <set>
#include <thread>

namespace tickwork {
namespace {

bool isMpiFinalized() {
    int isFinalized = 0;
    MPI_Finalized(&isFinalized);
    return isFinalized != 0;
}

class MpiProcessGroup final : public ProcessGroup {
public:
    MpiProcessGroup() {
        if (isMpiFinalized())
            throw Error(std::string{"the program has finalised MPI, which cannot start again; "} + optOut);
        int isInitialized = 0;
        MPI_Initialized(&isInitialized);
        ownsMpi_ = isInitialized == 0;
        int granted = 0;
        if (ownsMpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        meetOtherRanks();
        MPI_Comm_rank(world_, &rank_);
        MPI_Comm_size(world_, &size_);
    }
    /// MPI_Finalize waits for all ranks, so those that are waiting for this one must first be told that it has gone.
    ~MpiProcessGroup() override {
        if (!ownsMpi_ || getpid() != process_ || isMpiFinalized()) return;
        // Rank 0 has the results, so the job lasts until that has saved them.
        if (leavers_.contains(0) || (rank_ == 0 && !leavers_.empty())) MPI_Abort(world_, EXIT_FAILURE);
        for (int rank = 0; rank < size_ && !isDisbanded_; ++rank) {
            std::string nothing;
            if (rank != rank_) sendPiece(rank, nothing, processEnds);
        }
        for (Sending& sending : sendings_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
        MPI_Finalize();
    }

    int getRank() const override { return rank_; }
    int getSize() const override { return size_; }

    void send(int rank, std::string& bytes) override {
        // MPI counts in ints, so a longer message goes in pieces.
        while (bytes.size() > longestPiece) {
            std::string piece = bytes.substr(0, longestPiece);
            bytes.erase(0, longestPiece);
            sendPiece(rank, piece, moreFollows);
        }
        sendPiece(rank, bytes, lastPiece);
    }

    void receive(int rank, std::string& bytes) override {
        std::size_t received = 0;
        MPI_Status status{};
        while (!leavers_.contains(rank)) {
            MPI_Message message{};
            int size = 0;
            MPI_Mprobe(rank, MPI_ANY_TAG, world_, &message, &status);
            MPI_Get_count(&status, MPI_BYTE, &size);
            bytes.resize(received + size);
            MPI_Mrecv(bytes.data() + received, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
            received += size;
            if (status.MPI_TAG == lastPiece) return;
            if (status.MPI_TAG == processEnds) leavers_.insert(rank);
        }
        throw Error("the process of MPI rank " + std::to_string(rank) + " has exited before its work was done");
    }

    void disband() override { isDisbanded_ = true; }

private:
    static constexpr std::size_t longestPiece = std::size_t{1} << 30;
    static constexpr int lastPiece = 0;
    static constexpr int moreFollows = 1;
    static constexpr int processEnds = 2;
    static constexpr const char* optOut =
        "to run on one rank alone, pass --no-mpi, or {.usesMpi = false} to runProgram";

    struct Sending {
        std::string bytes;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    /// A program that has started MPI itself may never bring its other ranks here.
    void meetOtherRanks() {
        using namespace std::chrono_literals;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Comm_idup(MPI_COMM_WORLD, &world_, &request);
        const auto deadline = std::chrono::steady_clock::now() + 3s;
        for (int isDone = 0; !ownsMpi_ && isDone == 0; std::this_thread::sleep_for(100us)) {
            MPI_Test(&request, &isDone, MPI_STATUS_IGNORE);
            if (isDone != 0 || std::chrono::steady_clock::now() < deadline) continue;
            std::fprintf(stderr, "Warning: Tickwork is waiting for the other MPI ranks to call it too; %s\n", optOut);
            break;
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }

    void sendPiece(int rank, std::string& bytes, int tag) {
        // The oldest buffer is used again if MPI is done with it.
        int isDone = 0;
        if (!sendings_.empty()) MPI_Test(&sendings_.front().request, &isDone, MPI_STATUS_IGNORE);
        if (isDone == 0) sendings_.emplace_front();
        sendings_.splice(sendings_.end(), sendings_, sendings_.begin());

        Sending& sending = sendings_.back();
        sending.bytes.swap(bytes);
        bytes.clear();
        MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, rank, tag, world_,
                  &sending.request);
    }

    bool ownsMpi_;
    bool isDisbanded_ = false;
    pid_t process_ = getpid();  ///< A forked copy must leave MPI alone.
    std::set<int> leavers_;
    MPI_Comm world_{};
    int rank_ = 0;
    int size_ = 0;
    std::list<Sending> sendings_;
};

}  // namespace
}  // namespace tickwork

/// The caller owns the result.
extern "C" tickwork::ProcessGroup* tickworkMakeProcessGroup() { return new tickwork::MpiProcessGroup; }
