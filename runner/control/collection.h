#pragma once

#include <functional>
#include <list>
#include <optional>

#include "request.h"
#include "tap.h"

namespace tickwork::control {

/// The values of one source or of several, with their times, until its client reads them.
class Collection {
public:
    struct Setting {
        std::uint64_t number = 0;
        Client& client;       ///< It outlives the collection.
        std::string pattern;  ///< If there is one, each value comes with the index of its source.
        std::uint64_t limit;
        /// Whether a full collection blocks the run. If not, it stops collecting, and tells its reader.
        bool holdsRunUp;
        /// Called inside an event, when it has become full or a waiting reader can be answered.
        std::function<void()> alert = {};
    };

    Collection(const std::vector<Member*>& sources, InputWatcher& inputs, Setting setting);
    Collection(const Collection&) = delete;
    Collection& operator=(const Collection&) = delete;

    std::uint64_t getNumber() const { return setting_.number; }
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
    void take(SimTime time, MessageView message, std::size_t source);
    bool isFull() const;

    Setting setting_;
    std::string path_;
    std::string entries_;  ///< JSON, with commas between them.
    std::uint64_t count_ = 0;
    std::string failure_;  ///< Why it has stopped collecting.
    bool isFailureTold_ = false;
    std::optional<Ticket> reader_;
    std::list<Tap> taps_;
};

}  // namespace tickwork::control
