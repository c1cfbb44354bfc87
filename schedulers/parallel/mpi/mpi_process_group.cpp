// The plug-in libtickwork_mpi.so: the only code that calls MPI. A failed call ends all ranks, as is MPI's default.

#include <tickwork/schedulers/process_group.h>

#include <mpi.h>

#include <list>

namespace tickwork {
namespace {

class MpiProcessGroup final : public ProcessGroup {
public:
    MpiProcessGroup() {
        int isInitialized = 0;
        MPI_Initialized(&isInitialized);
        ownsMpi_ = isInitialized == 0;
        int granted = 0;
        if (ownsMpi_) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
        MPI_Comm_dup(MPI_COMM_WORLD, &world_);
        MPI_Comm_rank(world_, &rank_);
        MPI_Comm_size(world_, &size_);
    }
    ~MpiProcessGroup() override {
        if (!ownsMpi_) return;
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
        do {
            MPI_Message message{};
            int size = 0;
            MPI_Mprobe(rank, MPI_ANY_TAG, world_, &message, &status);
            MPI_Get_count(&status, MPI_BYTE, &size);
            bytes.resize(received + size);
            MPI_Mrecv(bytes.data() + received, size, MPI_BYTE, &message, MPI_STATUS_IGNORE);
            received += size;
        } while (status.MPI_TAG == moreFollows);
    }

private:
    static constexpr std::size_t longestPiece = std::size_t{1} << 30;
    static constexpr int lastPiece = 0;
    static constexpr int moreFollows = 1;

    struct Sending {
        std::string bytes;
        MPI_Request request = MPI_REQUEST_NULL;
    };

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
    MPI_Comm world_{};
    int rank_ = 0;
    int size_ = 0;
    std::list<Sending> sendings_;
};

}  // namespace
}  // namespace tickwork

/// The caller owns the result.
extern "C" tickwork::ProcessGroup* tickworkMakeProcessGroup() { return new tickwork::MpiProcessGroup; }
