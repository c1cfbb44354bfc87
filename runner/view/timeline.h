#pragma once

#include <tickwork/model/time.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "console.h"
#include "exit_status.h"
#include "history.h"
#include "operator_input.h"
#include "repeats.h"
#include "run_client.h"

namespace tickwork::view {

/// Lets the page move to any moment of a run. The live run only goes forwards, and it alone writes results. An earlier
/// moment is shown by a repeat, which hands over to the live run when it has caught up.
///
/// The runs steer themselves towards a goal, so they go on whether or not a browser asks.
class Timeline {
public:
    /// Without `repeats`, as for a run that was attached to, there is no going back.
    Timeline(std::unique_ptr<RunClient> live, Repeats* repeats) : live_{std::move(live)}, repeats_(repeats) {}
    /// Has the live run initialised. False if it ends instead.
    bool begin();

    /// Takes the params of the protocol's `start`, but `event`, `until` and `call` may lie in the past. With `recall`
    /// the way there is gone again in any case, for the journal of the last events.
    void go(Json goal);
    void pause();
    void showPresent();
    /// Limits the journal to what matches the filter, from the start of the run. An empty one ends that.
    void follow(const std::string& filter);
    /// `inject` or `set_param`, which only the live run takes.
    void sendInput(const std::string& method, const Json& params);
    /// Has the live run write its results. Its past can still be explored.
    void finish();
    /// Asks the run that is shown.
    Json look(const std::string& method, const Json& params);
    /// Gives a History as far as it has come. The same request goes on from there.
    Json readHistory(const Json& request);

    /// Notices where the runs have come to. Call it often.
    void update();
    Json describe() const;
    /// Ends the view's runs, and leaves one that was attached to. Gives the program's exit status.
    detail::ExitStatus close();

private:
    struct Moment {
        static Moment of(const Json& status);

        std::uint64_t events = 0;
        Duration time;
        std::string state = "halted";
        std::string error = {};  ///< Why a condition could not be tested.
    };
    struct Run {
        std::unique_ptr<RunClient> client;  ///< Null once it is over.
        Moment at = {};
        std::optional<std::uint64_t> watchedFrom = {};  ///< The first event of its journal, if it keeps one.
    };

    Run& getShown() { return isInPast_ ? past_ : live_; }
    static void steer(Run& run, std::string_view method, Json params = Json::object());
    void chooseRun(const Json& goal, bool isRecall);
    std::unique_ptr<RunClient> startRepeat() const;
    void restartPast();
    /// The next moment at which the repeat has to stop: that of an input, or the end of what it can repeat.
    Moment findBoundary() const;
    void pursueGoal();
    void keepJournalFor(const Json& goal);
    void passBoundary();
    void compareRuns();
    void noteEndOfLiveRun();
    void noteEndOfRepeat();
    Json describeFinish() const;

    Run live_;
    Run past_;
    Repeats* repeats_;
    bool isInPast_ = false;
    bool isRealTime_ = false;
    std::optional<Json> goal_;
    std::optional<Moment> boundary_;  ///< Where the repeat is going, if that is short of the goal.
    Moment endOfReplay_;
    std::optional<std::uint64_t> journalEnd_;  ///< For a recall: the event that the goal is known to come after.
    std::vector<OperatorInput> inputs_;
    std::size_t inputsRepeated_ = 0;
    std::optional<History> history_;
    std::string filter_;
    Json ending_;            ///< How the live run has ended, or null.
    std::string complaint_;  ///< Why the last goal was given up.
    detail::ExitStatus exitStatus_ = detail::ExitStatus::Success;
    detail::Stopwatch age_;
};

}  // namespace tickwork::view
