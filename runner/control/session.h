#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "collections.h"
#include "driver.h"
#include "extremes.h"
#include "holds.h"
#include "inputs.h"
#include "journal.h"
#include "server.h"

namespace tickwork::control {

/// Serves the protocol of docs/protocol.md for one run, in place of a plain Simulation::run().
///
/// Requests are served on the thread that runs the model: between two stepping calls, or else in an interjection, which
/// leaves a real-time run its pace. What needs the run to stand makes it stand for just that long.
class Session {
public:
    /// Null unless the configuration asks for one. `isAlone` is false for one of several runs or processes.
    static std::unique_ptr<Session> openIfAsked(Simulation& simulation, bool isAlone);

    explicit Session(Simulation& simulation);
    /// As with `control-descriptor`, whatever the configuration says.
    Session(Simulation& simulation, int descriptor);

    /// Serves a network that has been built, until something needs it initialised.
    void serveUntilStart();
    /// Serves the initialised network, until it is to be finished.
    StopReason run();
    /// Tells the clients how the run has ended.
    void conclude(const std::vector<std::string>& errors, const std::vector<std::string>& files);

private:
    /// What a method asks of the run. Each includes the one before.
    enum class Needs { Built, Initialised, Standing };
    enum class Progress { Done, TryAgain };
    struct Method;
    /// A query that has been sent.
    struct Question {
        const Request* request;
        PortKey port;
        AnyQuery::ReplyPoll poll;
    };

    void alert();
    void interrupt();
    void serve();
    void serve(Client& client);
    Progress take(Request& request);
    void serveCollectors();
    void serveHolds();
    /// True if the run goes only for parties that wait, and none does any more.
    bool havePartiesArrived() const;
    void noteHoldReached();
    bool isBlocked();
    bool isAwaitingReply(const Client& client);
    void disconnect(Client& client);
    void endEarly(std::optional<std::string> cause);
    bool isOver() const;

    static const Method& findMethod(const std::string& name);
    template <auto Inspect>
    Progress inspect(Request& request);
    Progress status(Request& request);
    Progress step(Request& request);
    Progress runOn(Request& request);
    Progress start(Request& request);
    Progress halt(Request& request);
    Progress watch(Request& request);
    Progress readJournal(Request& request);
    Progress readExtremes(Request& request);
    Progress inject(Request& request);
    Progress schedule(Request& request);
    Progress scheduleMany(Request& request);
    Progress cancel(Request& request);
    Progress isPending(Request& request);
    Progress query(Request& request);
    Progress collect(Request& request);
    Progress read(Request& request);
    Progress stopCollecting(Request& request);
    Progress setParam(Request& request);
    Progress setFault(Request& request);
    Progress hold(Request& request);
    Progress advance(Request& request);
    Progress release(Request& request);
    Progress timeAfter(Request& request);
    Progress pace(Request& request);
    Progress save(Request& request);
    Progress restore(Request& request);
    Progress finish(Request& request);
    void setGoal(Goal goal);
    /// The time that `until` or `after` gives, if it is not "never".
    std::optional<SimTime> readTarget(const Params& params) const;
    static std::optional<double> readSpeed(const Params& params);
    void prepareForInput();
    /// Whose input it is: that of the request's `hold`, if it names one.
    Sender findSender(const Request& request);
    Collection& findCollection(const Request& request);

    Simulation& simulation_;
    Driver driver_{simulation_};
    Inputs inputs_{simulation_};
    std::optional<Question> question_;
    std::optional<Extremes> extremes_;
    std::weak_ptr<Client> extremesReader_;
    std::optional<Journal> journal_;
    std::weak_ptr<Client> watcher_;                   ///< The client that has asked for the journal.
    std::uint64_t takenCount_ = 0;                    ///< Of requests.
    std::vector<std::pair<Ticket, bool>> finishers_;  ///< And whether each wants the scalars.
    bool isStartWanted_ = false;
    bool isInitialised_ = false;
    bool isOver_ = false;
    std::atomic<bool> isAlerted_ = false;  ///< An interjection is pending.
    Server server_{[this] { alert(); }};
    std::shared_ptr<Client> owner_;  ///< The client on the inherited descriptor, with which the run ends.
    Collections collections_{simulation_, [this] { alert(); }};
    Holds holds_{[this] { noteHoldReached(); }};
};

}  // namespace tickwork::control
