#pragma once

#include <tickwork/embedding/mailbox.h>
#include <tickwork/model/output.h>

namespace tickwork {
namespace detail {

/// Hands a port to its owner, and connects the output to it.
void attachCollector(Port& output, std::unique_ptr<Port> collector);

template <class T>
class CollectorPort final : public Receiver<T> {
public:
    CollectorPort(Module* owner, MailboxWriter<T> writer)
        : Receiver<T>(owner, "collector", MemberKind::Collector, -1, &Receiver<T>::template kindFor<Call>),
          writer_(std::move(writer)) {}

private:
    struct Call {
        static void handle(Receiver<T>& port, T&& message) {
            static_cast<CollectorPort&>(port).writer_.write(std::move(message));
        }
    };

    void writeResults(Results& /*results*/) override { writer_.close(); }

    MailboxWriter<T> writer_;
};

}  // namespace detail

/// Keeps what an output sends, for any thread to read. It counts as a connection, but adds no event to the run: a
/// message sent without delay is there when the handler returns.
///
/// Attach it while the simulation is not running. Blocking reads end when the module has finished or is gone.
template <class T>
class Collector : public Reader<detail::Message<T>> {
public:
    explicit Collector(Output<T>& output) {
        using Sink = detail::CollectorPort<detail::Message<T>>;
        detail::attachCollector(
            output, std::make_unique<Sink>(output.getOwner(), detail::MailboxWriter<detail::Message<T>>{*this}));
    }
};

}  // namespace tickwork
