#include <tickwork/config/error.h>
#include <tickwork/schedulers/thread_settings.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <optional>
#include <vector>

namespace tickwork {

struct ThreadSettings::Saved {
    pid_t thread = gettid();
    std::weak_ptr<void> life;  ///< Expires with the thread, whose id may then go to another.
    std::optional<cpu_set_t> cpus;
    std::optional<int> policy;
    sched_param priority{};
};

ThreadSettings::ThreadSettings() : saved_(std::make_unique<Saved>()) {
    thread_local const auto life = std::make_shared<char>();
    saved_->life = life;
}

ThreadSettings::~ThreadSettings() {
    if (saved_->life.expired()) return;
    if (saved_->cpus) sched_setaffinity(saved_->thread, sizeof(cpu_set_t), &*saved_->cpus);
    // Only a privileged thread may clear this flag again, and it has no effect on an ordinary one.
    if (saved_->policy) sched_setscheduler(saved_->thread, *saved_->policy | SCHED_RESET_ON_FORK, &saved_->priority);
}

void ThreadSettings::pinToCpu(long cpu) {
    cpu_set_t before{};
    cpu_set_t wanted{};
    sched_getaffinity(saved_->thread, sizeof before, &before);
    if (cpu >= 0 && cpu < CPU_SETSIZE) CPU_SET(cpu, &wanted);
    if (sched_setaffinity(saved_->thread, sizeof wanted, &wanted) != 0) {
        std::vector<int> usable;
        for (int each = 0; each < CPU_SETSIZE; ++each) {
            if (CPU_ISSET(each, &before)) usable.push_back(each);
        }
        throw Error(fmt::format("cannot pin the thread to CPU {}; it runs on CPUs {}", cpu, fmt::join(usable, ", ")));
    }
    if (!saved_->cpus) saved_->cpus = before;
}

void ThreadSettings::setRealTimePriority(long priority) {
    if (priority < 1 || priority > 99) throw Error("a real-time priority is from 1 to 99");
    const int policy = sched_getscheduler(saved_->thread);
    if (!saved_->policy) sched_getparam(saved_->thread, &saved_->priority);
    const sched_param wanted{static_cast<int>(priority)};
    if (sched_setscheduler(saved_->thread, SCHED_FIFO | SCHED_RESET_ON_FORK, &wanted) != 0) {
        const std::string cause = std::strerror(errno);
        throw Error(fmt::format("real-time priority {0} was refused ({1}); it needs CAP_SYS_NICE or `ulimit -r {0}`",
                                priority, cause));
    }
    if (!saved_->policy) saved_->policy = policy;
}

}  // namespace tickwork
