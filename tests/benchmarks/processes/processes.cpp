#include <deque>

#include "process_workload.h"

namespace workloads {

namespace tw = tickwork;

/// n processes that do nothing but wait.
class Sleepers : public ProcessWorkload {
    void initialize() override {
        for (int i = 0; i < n(); ++i) spawn(sleeper(i));
    }
    tw::Process sleeper(int number) {
        for (Stream stream = makeStream(number);;) {
            co_await pass(stream.exponential(1e6));
            see(number);
        }
    }
};
TICKWORK_REGISTER_CLASS(Sleepers);

/// A source and n workers in a row, with a store before each worker.
class Pipeline : public ProcessWorkload {
    void build() override {
        for (int k = 0; k < n(); ++k) stores_.emplace_back(this, fmt::format("store[{}]", k));
    }
    void initialize() override {
        spawn(source(stores_.front()));
        for (int k = 0; k < n(); ++k) spawn(worker(k + 1, stores_[k], k + 1 < n() ? &stores_[k + 1] : nullptr));
    }
    tw::Process source(tw::Store<Tag>& first) {
        Stream stream = makeStream(0);
        for (Tag serial = 0;; ++serial) {
            co_await pass(stream.exponential(1e6));
            see(serial);
            co_await first.put(serial);
        }
    }
    tw::Process worker(int number, tw::Store<Tag>& own, tw::Store<Tag>* next) {
        for (Stream stream = makeStream(number);;) {
            const Tag job = co_await own.get();
            co_await pass(stream.exponential(8e5));
            see(job);
            if (next != nullptr) co_await next->put(job);
        }
    }

    std::deque<tw::Store<Tag>> stores_;
};
TICKWORK_REGISTER_CLASS(Pipeline);

/// n tellers at a load of 0.95, and a process for each customer, who may give up.
class Bank : public ProcessWorkload {
    void initialize() override {
        tellers_.setCapacity(n());
        spawn(door());
    }
    tw::Process door() {
        const double halfGap = 5e5 / n();
        Stream stream = makeStream(0);
        for (Tag serial = 0;; ++serial) {
            co_await pass(2 * stream.exponential(halfGap));
            spawn(visit(serial, Customer{stream}));
        }
    }
    tw::Process visit(Tag serial, Customer customer) {
        tw::Claim teller = co_await tellers_.acquire({.patience = std::chrono::nanoseconds{customer.patience}});
        if (!teller) co_return see(2 * serial + 1);
        co_await pass(customer.service);
        teller.release();
        see(2 * serial);
    }

    tw::Resource tellers_{this, "tellers"};
};
TICKWORK_REGISTER_CLASS(Bank);

}  // namespace workloads
