#pragma once

#include <tickwork/detail/kernel_event.h>

#include <string>
#include <string_view>

namespace tickwork {

class StateReader;
class StateWriter;

namespace detail {

template <class T>
void writeState(StateWriter& out, T& value);
template <class T>
void readState(StateReader& in, T& value);

}  // namespace detail

/// Writes into a checkpoint. See Member::saveState.
class StateWriter {
public:
    /// Writes values of any type that TICKWORK_STATE accepts.
    template <class... Values>
    void write(const Values&... values) {
        (detail::writeState(*this, const_cast<Values&>(values)), ...);
    }
    /// Writes a number in as few bytes as it needs.
    void writeCount(detail::WideCount count) { detail::appendVarint(bytes, count); }
    /// Writes a text that is likely to recur. The checkpoint stores it once.
    virtual void writeName(std::string_view name) = 0;
    /// Refuses a type without fields.
    void writeMessage(MessageView message);
    /// The module may be null.
    virtual void writeModule(const Module* module) = 0;
    virtual void writePort(const Port& port) = 0;
    /// Writes the time, priority and order key of a pending event.
    void writeDue(SimTime time, Priority priority, OrderKey order);
    /// Writes a pending event for a port. The kernel then leaves that event out of its own list.
    virtual void writeDelivery(detail::KernelEvent& delivery) = 0;
    /// Makes the save fail, once all such reasons have been collected. The kernel adds the path of what is being saved.
    virtual void refuse(std::string reason) = 0;

    std::string bytes;

protected:
    explicit StateWriter(SimTime now) : now_(now) {}
    ~StateWriter() = default;

private:
    SimTime now_;
};

/// Reads what a StateWriter wrote. Too few bytes or damaged ones are an Error.
class StateReader {
public:
    struct Due {
        SimTime time;
        Priority priority;
        OrderKey order;
    };

    template <class... Values>
    void read(Values&... values) {
        (detail::readState(*this, values), ...);
    }
    template <class T>
    T take() {
        T value{};
        read(value);
        return value;
    }
    std::uint64_t readCount(std::uint64_t most = UINT64_MAX);
    /// Reads the number of items that follow. Each must take at least one byte.
    std::size_t readLength() { return readCount(bytes.size()); }
    virtual std::string_view readName() = 0;
    virtual Module* readModule() = 0;
    /// Null for a collector that this simulation lacks.
    virtual Port* readPort() = 0;
    Due readDue();
    /// Reads an event and schedules it. Null if the event is for a collector that this simulation lacks.
    virtual detail::KernelEvent* readDelivery() = 0;
    virtual Module& getNetwork() const = 0;
    /// Throws an Error that calls the file damaged, unless the condition holds.
    static void require(bool holds);

    std::string_view bytes;

protected:
    explicit StateReader(SimTime now) : now_(now) {}
    ~StateReader() = default;

private:
    SimTime now_;
};

}  // namespace tickwork
