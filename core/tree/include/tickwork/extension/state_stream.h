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

__extension__ using WideCount = unsigned __int128;

}  // namespace detail

/// Takes what goes into a checkpoint. See Member::saveState.
class StateWriter {
public:
    /// Takes whatever TICKWORK_STATE does.
    template <class... Values>
    void write(const Values&... values) {
        (detail::writeState(*this, const_cast<Values&>(values)), ...);
    }
    /// In as few bytes as it needs.
    void writeCount(detail::WideCount count);
    /// A text that comes up again and again, and so is stored once.
    virtual void writeName(std::string_view name) = 0;
    /// Refuses a type without fields.
    void writeMessage(MessageView message);
    /// May be null.
    virtual void writeModule(const Module* module) = 0;
    virtual void writePort(const Port& port) = 0;
    /// The time, priority and place among ties of a pending event.
    void writeDue(SimTime time, Priority priority, OrderKey order);
    /// An event for a port, which the kernel then leaves to the caller.
    virtual void writeDelivery(detail::KernelEvent& delivery) = 0;
    /// Makes the saving fail, once all such reasons are known. The kernel adds the path of what is being saved.
    virtual void refuse(std::string reason) = 0;

    std::string bytes;

protected:
    explicit StateWriter(SimTime now) : now_(now) {}
    ~StateWriter() = default;

private:
    SimTime now_;
};

/// Gives back what a StateWriter took. Too few bytes or damaged ones are an Error.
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
    /// The number of things that follow, each of which takes a byte or more.
    std::size_t readLength() { return readCount(bytes.size()); }
    virtual std::string_view readName() = 0;
    virtual Module* readModule() = 0;
    /// Null for a collector that this simulation lacks.
    virtual Port* readPort() = 0;
    Due readDue();
    /// Puts the event back among the pending ones. Null if its port is.
    virtual detail::KernelEvent* readDelivery() = 0;
    virtual Module& getNetwork() const = 0;
    /// Reports the file as damaged unless that holds.
    static void require(bool holds);

    std::string_view bytes;

protected:
    explicit StateReader(SimTime now) : now_(now) {}
    ~StateReader() = default;

private:
    detail::WideCount readWideCount();

    SimTime now_;
};

}  // namespace tickwork
