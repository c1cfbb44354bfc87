#pragma once

#include <tickwork/embedding/collector.h>
#include <tickwork/model/signal.h>

#include <functional>
#include <optional>

#include "request.h"

namespace tickwork::control {

/// What an output has sent or a signal has emitted, with the times, until its client reads it.
class Collection final : private MessageSink {
public:
    struct Setting {
        std::uint64_t number;
        Client& client;  ///< It outlives the collection.
        std::uint64_t limit;
        bool holdsRunUp;  ///< When it is full. Otherwise it stops collecting, and tells its reader.
        /// Called inside an event, when it has become full or a waiting reader can be answered.
        std::function<void()> alert;
    };

    Collection(Member& source, Setting setting);
    Collection(const Collection&) = delete;
    Collection& operator=(const Collection&) = delete;
    ~Collection() override { subscription_.cancel(); }

    std::uint64_t getNumber() const { return setting_.number; }
    const MessageType& getType() const { return *type_; }
    const Client& getClient() const { return setting_.client; }
    bool belongsTo(const Client& client) const { return &setting_.client == &client; }
    bool blocksRun() const { return setting_.holdsRunUp && isFull(); }
    std::string describeBlock() const;

    /// The reader waits for settle(). One that is waiting already is answered.
    void addReader(Ticket reader);
    bool hasReader() const { return reader_.has_value(); }
    /// Answers the reader if there is something to tell, or if it is not to wait.
    void settle(bool mayWait);
    /// Sends the client what is there, in a notification.
    void deliver();

private:
    void take(SimTime time, MessageView message) override;
    bool isFull() const;

    Setting setting_;
    std::string path_;
    const MessageType* type_ = nullptr;
    std::string entries_;  ///< JSON, with commas between them.
    std::uint64_t count_ = 0;
    std::string failure_;  ///< Why it has stopped collecting.
    bool isFailureTold_ = false;
    std::optional<Ticket> reader_;
    std::optional<AnyCollector> collector_;
    Subscription subscription_;
};

}  // namespace tickwork::control
