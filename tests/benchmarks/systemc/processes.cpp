// The process workloads on SystemC: systemc_processes NETWORK N SEED LIMIT, with the limit in nanoseconds.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <systemc>

#include <deque>
#include <list>
#include <string>

#include "processes/ledger.h"

namespace {

using namespace sc_core;  // NOLINT(google-build-using-namespace)
using workloads::Customer;
using workloads::Stream;
using workloads::Tag;

workloads::Ledger ledger;

sc_time nanoseconds(std::int64_t count) { return sc_time::from_value(count); }
void see(Tag tag) { ledger.see(static_cast<std::int64_t>(sc_time_stamp().value()), tag); }

void startSleepers(int n, Tag seed) {
    for (int i = 0; i < n; ++i) {
        sc_spawn([=] {
            for (Stream stream(seed, i);;) {
                wait(nanoseconds(stream.exponential(1e6)));
                see(i);
            }
        });
    }
}

/// Unbounded, which an sc_fifo is not.
struct Store {
    void put(Tag job) {
        jobs.push_back(job);
        filled.notify();
    }
    Tag get() {
        while (jobs.empty()) wait(filled);
        const Tag job = jobs.front();
        jobs.pop_front();
        return job;
    }

    std::deque<Tag> jobs;
    sc_event filled;
};

void startPipeline(int n, Tag seed, std::deque<Store>& stores) {
    stores.resize(n);
    sc_spawn([=, &stores] {
        Stream stream(seed, 0);
        for (Tag serial = 0;; ++serial) {
            wait(nanoseconds(stream.exponential(1e6)));
            see(serial);
            stores[0].put(serial);
        }
    });
    for (int k = 0; k < n; ++k) {
        sc_spawn([=, &stores] {
            for (Stream stream(seed, k + 1);;) {
                const Tag job = stores[k].get();
                wait(nanoseconds(stream.exponential(8e5)));
                see(job);
                if (k + 1 < n) stores[k + 1].put(job);
            }
        });
    }
}

/// With a line in order and a patience, which an sc_semaphore lacks.
struct Tellers {
    bool acquire(std::int64_t patience) {
        if (idle > 0) return idle-- > 0;
        sc_event granted;
        const auto place = line.insert(line.end(), &granted);
        wait(nanoseconds(patience), granted);
        if (granted.triggered()) return true;
        line.erase(place);
        return false;
    }
    void release() {
        if (line.empty()) {
            ++idle;
            return;
        }
        line.front()->notify();
        line.pop_front();
    }

    int idle = 0;
    std::list<sc_event*> line;
};

void startBank(int n, Tag seed, Tellers& tellers) {
    tellers.idle = n;
    sc_spawn([=, &tellers] {
        Stream stream(seed, 0);
        for (Tag serial = 0;; ++serial) {
            wait(nanoseconds(2 * stream.exponential(5e5 / n)));
            sc_spawn([serial, customer = Customer{stream}, &tellers] {
                if (!tellers.acquire(customer.patience)) return see(2 * serial + 1);
                wait(nanoseconds(customer.service));
                tellers.release();
                see(2 * serial);
            });
        }
    });
}

}  // namespace

int sc_main(int argc, char** argv) {  // NOLINT(readability-identifier-naming): SystemC calls it
    if (argc != 5) return 1;
    const std::string network = argv[1];
    const int n = std::stoi(argv[2]);
    const Tag seed = std::stoull(argv[3]);
    sc_set_time_resolution(1, SC_NS);

    std::deque<Store> stores;
    Tellers tellers;
    if (network == "Sleepers") startSleepers(n, seed);
    if (network == "Pipeline") startPipeline(n, seed, stores);
    if (network == "Bank") startBank(n, seed, tellers);
    // It stops before the events of the time that it is given.
    sc_start(nanoseconds(std::stoll(argv[4]) + 1));
    ledger.tally.print();
    return 0;
}
