// Two studies of many short runs, in the shapes of published SimPy models. simpy_studies.py has their twins.

#include <tickwork/tickwork.h>

#include <deque>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

/// One step of a patient's path: a resource, and how long a patient needs it.
struct Step : tw::Module {
    tw::Resource staff{this, "staff"};
    tw::VolatileParam<tw::Duration> duration{this, "duration"};

    tw::Task<void> serve() {
        const tw::Claim claim = co_await staff.acquire();
        co_await tw::delay(duration());
    }
};

/// A day of an urgent treatment centre. Trauma cases are stabilised and treated. The others are registered and
/// examined, and some are treated.
class TreatmentCentre : public tw::Module {
    void build() override {
        for (const char* name : {"triage", "registration", "examination", "minorTreatment", "trauma", "majorTreatment"})
            steps_.push_back(&add<Step>(name));
    }

    void initialize() override { spawn(door()); }

    tw::Process door() {
        for (;;) {
            co_await tw::delay(gap_());
            arrivals_.add();
            spawn(visit(rng().bernoulli(traumaShare_())));
        }
    }

    tw::Process visit(bool isTrauma) {
        const tw::SimTime arrival = simTime();
        const std::size_t steps = isTrauma || !rng().bernoulli(treatedShare_()) ? 2 : 3;
        co_await steps_[0]->serve();
        for (std::size_t i = 0; i < steps; ++i) co_await steps_[(isTrauma ? 4 : 1) + i]->serve();
        (isTrauma ? traumaStay_ : minorStay_).record(simTime() - arrival);
    }

    std::vector<Step*> steps_;
    tw::VolatileParam<tw::Duration> gap_{this, "gap"};
    tw::Param<double> traumaShare_{this, "traumaShare"};
    tw::Param<double> treatedShare_{this, "treatedShare"};
    tw::Counter arrivals_{this, "arrivals"};
    tw::Statistic traumaStay_{this, "traumaStay", {.unit = "min"}};
    tw::Statistic minorStay_{this, "minorStay", {.unit = "min"}};
};

/// A stock that is checked each day, and refilled to its base level once it falls to its reorder point.
class Facility : public tw::Module {
public:
    Facility* supplier = nullptr;  ///< Null for the plant, which has no limit.

private:
    struct Order {
        Facility* customer;
        double amount;
    };

    void initialize() override {
        position_ = stock_ = baseStock_();
        if (supplier == nullptr) return;
        if (readsTables_()) {
            demands_ = tw::Table{this, "demand.csv"}.column<double>(fmt::format("site{}", getIndex()));
            delays_ = tw::Table{this, "delays.csv"}.column<tw::Duration>("delay");
        }
        spawn(sell());
        spawn(review());
    }

    template <class T>
    T draw(const std::vector<T>& history, const tw::VolatileParam<T>& parameter) {
        return history.empty() ? parameter() : history[rng().intuniformexcl(0, std::ssize(history))];
    }

    tw::Process sell() {
        for (;;) {
            co_await tw::delay(24h);
            const double wanted = draw(demands_, demand_);
            const double sold = std::min(wanted, stock_);
            stock_ -= sold;
            position_ -= sold;
            wanted_ += wanted;
            sold_ += sold;
            onHand_.record(stock_);
        }
    }

    tw::Process review() {
        for (;;) {
            co_await tw::delay(24h);
            if (position_ > reorderPoint_()) continue;
            supplier->orders_.push_back({this, baseStock_() - position_});
            position_ = baseStock_();
            supplier->fillOrders();
        }
    }

    void fillOrders() {
        for (; !orders_.empty() && (supplier == nullptr || stock_ >= orders_.front().amount); orders_.pop_front()) {
            const Order order = orders_.front();
            stock_ -= order.amount;
            position_ -= order.amount;
            spawn(order.customer->receive(order.amount));
        }
    }

    tw::Process receive(double amount) {
        co_await tw::delay(leadTime_() + draw(delays_, delay_));
        stock_ += amount;
        fillOrders();
    }

    void finish() override {
        if (wanted_ > 0) recordScalar("serviceLevel", sold_ / wanted_);
    }

    tw::Param<double> baseStock_{this, "baseStock"};
    tw::Param<double> reorderPoint_{this, "reorderPoint"};
    tw::Param<tw::Duration> leadTime_{this, "leadTime"};
    tw::VolatileParam<tw::Duration> delay_{this, "delay"};
    tw::VolatileParam<double> demand_{this, "demand"};
    tw::Statistic onHand_{this, "onHand"};
    /// Whether the model's own code reads the history, in place of the ini file's `empirical`.
    tw::Param<bool> readsTables_{this, "readsTables", {.defaultValue = false}};
    std::vector<double> demands_;
    std::vector<tw::Duration> delays_;
    std::deque<Order> orders_;
    double stock_ = 0;
    double position_ = 0;  ///< The stock and what is on order.
    double wanted_ = 0;
    double sold_ = 0;
};

/// A plant and five stocks in three echelons, over two years. Demand and delays are drawn from their history.
class SupplyChain : public tw::Module {
    void build() override {
        auto sites = addVector<Facility>("site", 6);
        constexpr std::array suppliers{0, 1, 1, 3, 3};
        for (int i = 1; i < 6; ++i) sites[i].supplier = &sites[suppliers[i - 1]];
    }
};

}  // namespace

TICKWORK_REGISTER_CLASS(TreatmentCentre);
TICKWORK_REGISTER_CLASS(SupplyChain);
