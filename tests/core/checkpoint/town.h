#pragma once

// A random model with some of everything that a checkpoint holds. Its parameters and its seed set decide its shape.

#include <tickwork/tickwork.h>

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

namespace town {

namespace tw = tickwork;
using namespace std::chrono_literals;

struct Parcel {
    std::int64_t bitLength() const { return 100 + 50 * (number % 7); }

    std::int64_t number = 0;
    int hops = 0;
    tw::SimTime sent;
    TICKWORK_FIELDS(number, hops, sent)
};

/// Few different times, so that many events tie.
inline tw::Duration drawDelay(tw::Rng& rng, int most = 5) { return rng.intuniform(0, most) * tw::Duration{10ms}; }

class Helper : public tw::Module {
    void initialize() override { nap.schedulePeriodic(drawDelay(rng()), 30ms); }

    tw::Param<double> whim{this, "whim", {.defaultValue = tw::Expr{"uniform(0, 1) + dropUnit(simTime())"}}};
    tw::Statistic mood{this, "mood", {.pooled = true}};
    tw::Timer nap{this, [this] { mood.record(whim() + rng().uniform01()); }};
    TICKWORK_STATE()
};

/// Comes and goes.
class Guest : public tw::Module {
public:
    Guest(tw::Module& host, int stay) : hostName(host.getFullName()), left(stay) {}

    tw::Input<Parcel> in{this, "in", &Guest::receive};
    tw::Output<Parcel> out{this, "out"};

private:
    void build() override {
        if (hasHelper()) add<Helper>("helper");
    }
    void initialize() override { patience.scheduleAfter(200ms); }
    void finish() override { recordScalar("left", left + std::ssize(hostName)); }
    void receive(Parcel parcel) {
        seen.record(static_cast<double>(parcel.number) * factor());
        arrived.emit(parcel);
        out.sendAfter(drawDelay(rng()), parcel);
        patience.scheduleAfter(200ms);
        if (--left == 0) deleteModule();
    }

    tw::Param<bool> hasHelper{this, "hasHelper", {.defaultValue = tw::Expr{"bernoulli(0.3) == 1"}}};
    tw::Param<double> factor{this, "factor"};
    tw::Timer patience{this, "patience", [this] { deleteModule(); }};
    tw::Statistic seen{this, "seen", {.vector = true}};
    tw::Signal<Parcel> arrived{this, "arrived"};
    std::string hostName;
    int left;
    TICKWORK_STATE(left)
};

class Building : public tw::Module {
protected:
    std::int64_t nextNumber = 0;
    TICKWORK_STATE(nextNumber)
};

class House : public Building {
public:
    tw::Input<Parcel> in{this, "in", &House::receive};
    tw::Input<int> mail{this, "mail", [this](int amount) { tally[amount % 11] += amount; }};
    tw::OutputVector<Parcel> out{this, "out"};
    tw::Link* street = nullptr;

private:
    void build() override { add<Helper>("lodger"); }
    void initialize() override {
        tick.schedulePeriodic(drawDelay(rng()), 20ms + drawDelay(rng()),
                              tw::Priority{static_cast<int>(rng().intuniform(-1, 1))});
        reinitialize();
    }
    void reinitialize() override {
        subscribe<Parcel>("**.arrived", [this](const Parcel& parcel) { heard.add(parcel.hops); }).allowNoMatch();
    }
    void parameterChanged(std::string_view /*name*/) override { act(); }

    Parcel makeParcel() { return {nextNumber++, 0, simTime()}; }
    void receive(Parcel parcel) {
        age.record(simTime() - parcel.sent);
        timeout.scheduleAfter(100ms + drawDelay(rng(1)));
        tally[static_cast<int>(parcel.number % 23)] += 1;
        if (++parcel.hops > 4) return;
        if (rng().bernoulli(0.3) && shelf.tryPut(parcel)) return;
        out[rng().intuniformexcl(0, out.size())].send(parcel);
    }
    void act() {
        switch (rng().intuniform(0, 11)) {
            case 0:
                return invite();
            case 1:
                return keys.push_back(scheduleKeyedAfter(drawDelay(rng(), 20), in, makeParcel()));
            case 2:
                if (keys.empty()) return;
                heard.add(cancelEvent(keys.front()) ? 100 : 1);
                return keys.pop_front();
            case 3:
                if (const auto parcel = shelf.tryGet()) scheduleAfter(0s, in, *parcel, tw::Priority{1});
                return;
            case 4:
                if (tally.empty()) return;
                load.set(tally.begin()->first * greed());
                tally.erase(tally.begin());
                return;
            case 5:
                if (!fuel.tryGet(1.5)) heard.add(fuel.tryPut(rng().uniform(0, 4)) ? 1 : 0);
                return desks.setCapacity(desks.getCapacity() % 3 + 1);
            case 6:
                if (rng().bernoulli(0.3)) street->planOutage(simTime() + drawDelay(rng()), simTime() + 70ms);
                return;
            case 7:
                if (tw::Module* lodger = findChild("lodger"); lodger != nullptr && rng().bernoulli(0.2))
                    return lodger->deleteModule();
                if (findChild("lodger") == nullptr) add<Helper>("lodger");
                return;
            default:
                for (int i = 0; i < 3; ++i) out[0].sendAfter(pause(), makeParcel());
                if (const tw::Ref<Guest>& guest = guests.empty() ? tw::Ref<Guest>{} : guests.back())
                    scheduleAfter(drawDelay(rng()), guest->in, makeParcel());
        }
    }
    void invite() {
        std::erase(guests, tw::Ref<Guest>{});
        auto& guest = appendToVector<Guest>("guest", *this, static_cast<int>(rng().intuniform(1, 6)),
                                            tw::Assign{"factor", rng().uniform01()});
        guests.emplace_back(guest);
        tw::Output<Parcel>& door = toGuests.append();
        if (rng().bernoulli(0.5))
            connect(door, guest.in, tw::Channel{.datarate = 1e4, .delay = 10ms});
        else
            connect(door, guest.in, 20ms);
        connect(guest.out, in, drawDelay(rng()));
        for (int i = 0; i < 3; ++i) door.send(makeParcel());
    }

    tw::OutputVector<Parcel> toGuests{this, "toGuests", {.optional = true}};
    tw::VolatileParam<tw::Duration> pause{this, "pause", {.defaultValue = tw::Expr{"intuniform(0, 2) * 10ms"}}};
    tw::Param<double> greed{this, "greed", {.defaultValue = 1, .isMutable = true}};
    tw::Timer tick{this, "tick", &House::act};
    tw::Timer timeout{this, &House::act};
    tw::Store<Parcel> shelf{this, "shelf", {.capacity = 3}};
    tw::Tank fuel{this, "fuel", {.capacity = 10, .level = 2}};
    tw::Resource desks{this, "desks"};
    tw::Statistic age{this, "age", {.vector = true, .histogram = true, .percentiles = true, .pooled = true}};
    tw::Level load{this, "load", {.vector = true, .bins = {0, 20, 5}}};
    tw::Counter heard{this, "heard", {.vector = true}};
    std::unordered_map<int, std::int64_t> tally;
    std::deque<tw::ScheduleKey> keys;
    std::vector<tw::Ref<Guest>> guests;
    TICKWORK_STATE(tally, keys, guests)
};

class Town : public tw::Module {
public:
    bool isParallelSafe() const override { return true; }

private:
    void build() override {
        auto houses = addVector<House>("house", size());
        for (int i = 0; i < size(); ++i) {
            houses[i].street = &connect(houses[i].out.append(), houses[(i + 1) % size()].in,
                                        tw::Channel{.datarate = 1e4, .delay = 10ms, .queue = 4, .per = 0.1});
            connect(houses[i].out.append(), houses[(i + 2) % size()].in, 20ms);
        }
        recordScalar("houses", size());
    }

    tw::Param<int> size{this, "size", {.defaultValue = 4}};
    TICKWORK_STATE()
};

}  // namespace town
