#pragma once

#include <tickwork/embedding/collector.h>
#include <tickwork/extension/sample_listener.h>
#include <tickwork/model/signal.h>

#include <functional>
#include <optional>
#include <vector>

#include "input_watcher.h"
#include "request.h"

namespace tickwork::control {

/// While it exists, passes on what an output sends, an input gets, a signal emits or a statistic records.
class Tap final : private MessageSink {
public:
    using Take = std::function<void(SimTime, MessageView)>;

    /// Throws if the member cannot be collected.
    Tap(Member& source, InputWatcher& inputs, Take take);
    Tap(const Tap&) = delete;
    Tap& operator=(const Tap&) = delete;
    ~Tap() override;

    /// The type of a member's values, or null if it is of a kind that has none.
    static const MessageType* findType(const Member& source);

private:
    void take(SimTime time, MessageView message) override { take_(time, message); }

    InputWatcher& inputs_;
    Take take_;
    std::optional<PortKey> input_;
    std::optional<AnyCollector> collector_;
    Subscription subscription_;
    std::shared_ptr<const SampleListener> sampleListener_;
};

/// What a `collect` request names: the member at its `path`, or all that match its `pattern` and can be collected.
std::vector<Member*> findSources(const Simulation& simulation, const Params& params);

}  // namespace tickwork::control
