#pragma once

#include <tickwork/tickwork.h>

#include <deque>
#include <optional>
#include <random>
#include <set>
#include <tuple>
#include <vector>

namespace event_sets {

namespace tw = tickwork;

/// Draws a delay. Each shape stresses another part of an event set.
using DelayShape = tw::Ticks (*)(std::mt19937_64& random);

/// Schedules, moves, cancels and deletes at random, keeps a sorted list of what it expects, and throws as soon as an
/// event comes that is not the first of that list.
class Shuffler : public tw::Module {
public:
    Shuffler(std::uint64_t seed, std::size_t population, DelayShape shape)
        : random_(seed), population_(population), shape_(shape), timerPlaces_(population / 2 + 1) {
        for (std::size_t i = 0; i < timerPlaces_.size(); ++i) timers_.emplace_back(this, [this, i] { fire(i); });
    }

    std::size_t countPending() const { return expected_.size(); }
    std::optional<tw::SimTime> getFirstTime() const {
        if (expected_.empty()) return std::nullopt;
        return std::get<tw::SimTime>(*expected_.begin());
    }
    std::uint64_t below(std::uint64_t bound) { return random_() % bound; }

    /// Schedules for a time between now and the first pending event, both included.
    void sendAhead() {
        const tw::Ticks gap = (getFirstTime().value_or(simTime()) - simTime()).ticks();
        send(simTime() + tw::Duration::fromTicks(gap * below(5) / 4));
    }
    void cancelAllTimers() {
        for (std::size_t i = 0; i < timers_.size(); ++i) cancel(i);
    }
    /// With none, events cause no others.
    void setPopulation(std::size_t population) { population_ = population; }

private:
    /// Time, priority, and the number of the scheduling call.
    using Place = std::tuple<tw::SimTime, int, std::uint64_t>;

    struct Mortal : tw::Module {
        void receive(Place place) { static_cast<Shuffler*>(getOwner())->arrive(place); }
        tw::Input<Place> in{this, "in", &Mortal::receive};
        std::vector<Place> sent;
    };

    void initialize() override { refill(); }

    void arrive(Place place) {
        const auto [time, priority, call] = place;
        if (expected_.empty() || *expected_.begin() != place || time != simTime()) {
            throw tw::Error(fmt::format("call {} for t={} at priority {} came out of turn", call, time, priority));
        }
        expected_.erase(expected_.begin());
        if (population_ == 0) return;
        for (auto actions = below(3); actions > 0; --actions) act();
        refill();
    }
    void fire(std::size_t timer) { arrive(std::exchange(timerPlaces_[timer], std::nullopt).value()); }

    void refill() {
        while (expected_.size() < population_) act();
    }
    void act() {
        const std::size_t timer = below(timers_.size());
        const std::optional<Place> armed = timerPlaces_[timer];
        const std::uint64_t choice = below(100);
        if (choice < 30) {
            if (expected_.size() < 2 * population_) send(drawTime());
        } else if (choice < 60) {
            arm(timer, drawTime(), drawPriority());
        } else if (choice < 85 && armed) {
            const auto [time, priority, call] = *armed;
            const tw::SimTime earlier = simTime() + (time - simTime()) / 2;
            arm(timer, choice < 68 ? time : choice < 76 ? earlier : time + (drawTime() - simTime()), priority);
        } else if (choice < 98) {
            cancel(timer);
        } else if (mortal_ && mortal_->sent.size() > population_ / 20) {
            for (const Place& place : mortal_->sent) expected_.erase(place);
            std::exchange(mortal_, {})->deleteModule();
        }
    }

    tw::SimTime drawTime() { return simTime() + tw::Duration::fromTicks(shape_(random_)); }
    int drawPriority() { return below(4) == 0 ? static_cast<int>(below(5)) - 2 : 0; }
    Place expect(tw::SimTime time, int priority) { return *expected_.emplace(time, priority, calls_++).first; }

    void send(tw::SimTime time) {
        const int priority = drawPriority();
        const Place place = expect(time, priority);
        if (below(4) != 0) return scheduleAt(time, in_, place, tw::Priority{priority});
        if (!mortal_) mortal_ = appendToVector<Mortal>("mortal");
        mortal_->sent.push_back(place);
        scheduleAt(time, mortal_->in, place, tw::Priority{priority});
    }
    void arm(std::size_t timer, tw::SimTime time, int priority) {
        forget(timer);
        timerPlaces_[timer] = expect(time, priority);
        timers_[timer].scheduleAt(time, tw::Priority{priority});
        if (timers_[timer].getArrivalTime() != time) throw tw::Error("a timer misreports its arrival time");
    }
    void cancel(std::size_t timer) {
        forget(timer);
        timers_[timer].cancel();
    }
    void forget(std::size_t timer) {
        if (const auto place = std::exchange(timerPlaces_[timer], std::nullopt)) expected_.erase(*place);
    }

    std::mt19937_64 random_;
    std::size_t population_;
    DelayShape shape_;
    std::set<Place> expected_;
    std::uint64_t calls_ = 0;
    std::vector<std::optional<Place>> timerPlaces_;
    std::deque<tw::Timer> timers_;
    tw::Input<Place> in_{this, "in", &Shuffler::arrive};
    tw::Ref<Mortal> mortal_;
};

}  // namespace event_sets
