#pragma once

#include <tickwork/config/path_pattern.h>
#include <tickwork/model/signal.h>

#include "extension.h"

#include <atomic>
#include <map>
#include <optional>
#include <vector>

namespace tickwork::detail {

/// The subscriptions of one module. The scope of each is the path of the innermost module that contains all signals
/// that it can match. A new signal is then tested only against the subscriptions whose scope it lies in.
struct Subscribers final : Extension {
    /// Reports the patterns that have never matched a signal.
    void onFinished(Module& module) override;

    std::multimap<std::string, std::shared_ptr<Subscriber>, std::less<>> byScope;
    /// The subscriptions that the module's code has made to single signals.
    std::vector<std::weak_ptr<Subscriber>> direct;
    std::uint64_t madeInBuild = 0;
};

struct Subscriber {
    Subscriber(Module& listener, SignalHandler call);
    static std::uint64_t takeNumber();

    Module& module;
    SignalHandler handler;
    std::uint64_t number;            ///< Rises with the time of subscribing.
    std::uint64_t placeInBuild = 0;  ///< Counts its module's subscriptions in build(), from 1. Zero if it came later.
    // Another partition may read or set these two, when it makes a signal inside the module.
    std::atomic<bool> isCancelled = false;
    std::atomic<bool> hasMatched = false;

    // For a subscription by pattern.
    std::string text;
    std::optional<PathPattern> pattern;
    std::size_t skippedPrefix = 0;  ///< How much of a full path comes before the part that is matched.
    const MessageType* type = nullptr;
    bool needsMatch = true;
    decltype(Subscribers::byScope)::iterator place;
};

/// The subscribers of one signal, oldest first.
struct SubscriberList {
    std::vector<std::shared_ptr<Subscriber>> subscribers;
    bool isSignalGone = false;
};

/// Brings signals and subscribers together.
class Signals {
public:
    static Subscription subscribe(Module& module, std::string_view pattern, const MessageType* type,
                                  SignalHandler handler);
    static Subscription subscribe(AnySignal& signal, SignalHandler handler);
    static void cancel(Subscriber& subscriber);
    /// Gives a new signal the subscribers of its module and of those around it.
    static void findSubscribers(AnySignal& signal);
    /// Removes the cancelled subscribers, unless an emission is walking the list.
    static void dropCancelled(AnySignal& signal);

    /// Sorts the subscribers of each signal inside the module again, after their numbers have changed.
    static void sortSubscribers(const Module& module);

private:
    /// Sets the subscriber's placeInBuild, and gives the module's subscriptions.
    static Subscribers& enrol(Module& module, Subscriber& subscriber);
    static void offer(AnySignal& signal, std::string_view path, const std::shared_ptr<Subscriber>& subscriber);
    static void join(AnySignal& signal, std::shared_ptr<Subscriber> subscriber);
};

}  // namespace tickwork::detail
