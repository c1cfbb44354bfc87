#pragma once

#include <tickwork/embedding/mailbox.h>
#include <tickwork/model/output.h>

namespace tickwork {
namespace detail {

/// Hands a port to its owner, and connects the output to it.
void attachCollector(Port& output, std::unique_ptr<Port> collector);

/// `Kept` is T or Timed<T>.
template <class T, class Kept>
class CollectorPort final : public Receiver<T> {
public:
    CollectorPort(Module* owner, const Reader<Kept>& reader)
        : Receiver<T>(owner, "collector", MemberKind::Collector, -1, &Receiver<T>::template kindFor<Call, true>),
          writer_(reader) {}

private:
    struct Call {
        static void handle(Receiver<T>& port, T&& message, Priority /*priority*/) {
            MailboxWriter<Kept>& writer = static_cast<CollectorPort&>(port).writer_;
            if constexpr (std::same_as<Kept, T>) {
                writer.write(std::move(message));
            } else {
                writer.write({port.getOwner()->simTime(), std::move(message)});
            }
        }
    };

    void writeResults(Results& /*results*/) override { writer_.close(); }

    MailboxWriter<Kept> writer_;
};

template <class T, class Kept>
void collect(Output<T>& output, const Reader<Kept>& reader) {
    attachCollector(output, std::make_unique<CollectorPort<Message<T>, Kept>>(output.getOwner(), reader));
}

}  // namespace detail

/// A message, and when it arrived.
template <class T>
struct Timed {
    SimTime time;
    T message;

    friend bool operator==(const Timed&, const Timed&) = default;
};

/// Keeps what an output sends, for any thread to read. It counts as a connection, but adds no event to the run: a
/// message sent without delay is there when the handler returns.
///
/// Attach it while the simulation is not running. Blocking reads end when the module has finished or is gone.
template <class T>
class Collector : public Reader<detail::Message<T>> {
public:
    explicit Collector(Output<T>& output) { detail::collect(output, *this); }
};

/// A Collector that gives each message with its time: `for (const auto& [time, job] : done.readAll())`.
template <class T>
class TimedCollector : public Reader<Timed<detail::Message<T>>> {
public:
    explicit TimedCollector(Output<T>& output) { detail::collect(output, *this); }
};

/// While it exists, hands a sink what an output of any type with fields sends. It counts as a connection, as a
/// Collector does. Make and destroy it between two events.
class AnyCollector {
public:
    AnyCollector(Port& output, MessageSink& sink);

private:
    std::unique_ptr<Port> port_;
};

}  // namespace tickwork
