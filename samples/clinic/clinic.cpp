// A walk-in clinic. Patients see a nurse, unless the line makes them leave, and then a doctor, who puts a routine case
// aside for an urgent one. The ini file gives the arrivals and the staff's rosters.

#include <tickwork/tickwork.h>

namespace tw = tickwork;

class Clinic : public tw::Module {
    void initialize() override { spawn(door()); }

    tw::Process door() {
        for (;;) {
            co_await tw::delay(gap_());
            spawn(visit(rng().bernoulli(urgentShare_())));
        }
    }

    tw::Process visit(bool isUrgent) {
        const tw::SimTime arrival = simTime();
        const int priority = isUrgent ? 0 : 1;
        const tw::Duration patience = isUrgent ? tw::Duration::never() : patience_();

        tw::Claim nurse = co_await nurses_.acquire({.priority = priority, .patience = patience});
        leftUnseen_.record(nurse ? 0 : 1);
        if (!nurse) co_return;
        co_await tw::delay(triage_());
        nurse.release();

        co_await doctors_.use(treatment_(), {.priority = priority});
        (isUrgent ? urgentStay_ : routineStay_).record(simTime() - arrival);
    }

    tw::Resource nurses_{this, "nurses", {.timeUnit = "min"}};
    tw::Resource doctors_{this, "doctors", {.preemptive = true, .timeUnit = "min"}};
    tw::Param<double> urgentShare_{this, "urgentShare", {.defaultValue = 0.2}};
    tw::VolatileParam<tw::Duration> gap_{this, "gap", {.doc = "between arrivals"}};
    tw::VolatileParam<tw::Duration> patience_{this, "patience", {.doc = "how long a routine case waits for a nurse"}};
    tw::VolatileParam<tw::Duration> triage_{this, "triage", {.doc = "the time with a nurse"}};
    tw::VolatileParam<tw::Duration> treatment_{this, "treatment", {.doc = "the time with a doctor"}};
    tw::Statistic leftUnseen_{this, "leftUnseen"};
    tw::Statistic urgentStay_{this, "urgentStay", {.unit = "min", .percentiles = true}};
    tw::Statistic routineStay_{this, "routineStay", {.unit = "min", .percentiles = true}};
};
TICKWORK_REGISTER_CLASS(Clinic);
