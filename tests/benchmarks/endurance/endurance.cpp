// endurance churn EVENTS | live SECONDS: runs for long, and prints `name value` lines on what became of it.

#include <tickwork/tickwork.h>

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <system_error>
#include <thread>

namespace {

namespace tw = tickwork;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int memorySamples = 20;

void printMemory() {
    std::size_t pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    fmt::print("megabytes {:.2f}\n", static_cast<double>(pages * sysconf(_SC_PAGESIZE)) / (1 << 20));
}

/// Lives for a moment, and leaves a timer and a message behind that would come up only in a year.
class Guest : public tw::Module {
public:
    tw::Output<int> out{this, "out"};

private:
    void initialize() override {
        leave_.scheduleAfter(rng().exponential(10ms));
        forgotten_.scheduleAfter(std::chrono::years{1});
        scheduleAfter(std::chrono::years{1}, in_, std::string(100, 'x'));
    }
    void finish() override { out.send(1); }

    tw::Input<std::string> in_{this, "in", [](const std::string&) { throw tw::Error("a guest outstayed"); }};
    tw::Timer leave_{this, [this] { deleteModule(); }};
    tw::Timer forgotten_{this, [] { throw tw::Error("a guest's timer outlived it"); }};
};

/// Moves and cancels a timeout that must never fire, and takes in guests.
class Host : public tw::Module {
public:
    std::int64_t arrivals = 0;
    std::int64_t departures = 0;
    bool isOpen = true;

private:
    void initialize() override { work_.scheduleAfter(0s); }
    void work() {
        if (!isOpen) return timeout_.cancel();
        work_.scheduleAfter(rng().exponential(1ms));
        const auto choice = rng().intuniform(0, 199);
        if (choice < 50) {
            timeout_.cancel();
        } else if (choice < 199) {
            timeout_.scheduleAfter(choice < 180 ? 1h : 10min);
        } else {
            ++arrivals;
            connect(appendToVector<Guest>("guest").out, farewell_, 1ms);
        }
    }

    tw::Input<int> farewell_{this, "farewell", [this](int count) { departures += count; }};
    tw::Timer work_{this, &Host::work};
    tw::Timer timeout_{this, [] { throw tw::Error("a timer fired that was moved or cancelled"); }};
};

void churn(std::uint64_t events) {
    tw::Simulation sim{tw::Config::fromString("")};
    const auto hosts = sim.build<tw::Module>().addVector<Host>("host", 1000);
    for (int sample = 1; sample <= memorySamples; ++sample) {
        while (sim.getEventNumber() < events / memorySamples * sample) sim.runUntil(10ms);
        printMemory();
    }
    for (Host& host : hosts) host.isOpen = false;
    sim.run();
    std::int64_t arrivals = 0;
    std::int64_t departures = 0;
    for (const Host& host : hosts) {
        arrivals += host.arrivals;
        departures += host.departures;
    }
    fmt::print("events {}\nsent {}\nreceived {}\n", sim.getEventNumber(), arrivals, departures);
}

template <class Result>
Result checked(Result result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
    return result;
}

/// Both ends of a TCP connection on the loopback interface. They stay open until the program ends.
std::pair<int, int> connectOverLoopback() {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int listener = checked(socket(AF_INET, SOCK_STREAM, 0));
    checked(bind(listener, generic, size));
    checked(listen(listener, 1));
    checked(getsockname(listener, generic, &size));
    const int client = checked(socket(AF_INET, SOCK_STREAM, 0));
    checked(connect(client, generic, size));
    return {client, checked(accept(listener, nullptr, nullptr))};
}

/// Takes numbered input by three ways, and holds its ticks against a clock of its own.
class Station : public tw::Module {
public:
    static constexpr auto tickPeriod = 10ms;

    Station(int descriptor, std::chrono::seconds length) : descriptor_(descriptor), offsets_(length / tickPeriod) {}

    /// By how much the ticks of the last tenth came later than those of the first, in the median.
    Clock::duration measureDrift() {
        const auto tenth = std::ssize(offsets_) / 10;
        const auto median = [tenth](auto first) {
            std::nth_element(first, first + tenth / 2, first + tenth);
            return first[tenth / 2];
        };
        return median(offsets_.end() - tenth) - median(offsets_.begin());
    }

    std::array<std::int64_t, 3> received{};
    tw::Input<std::uint8_t> injected{this, "injected", [this](std::uint8_t number) { count(0, number); }};
    tw::Input<std::uint8_t> scheduled{this, "scheduled", [this](std::uint8_t number) { count(1, number); }};

private:
    void initialize() override {
        tick_.schedulePeriodic(tickPeriod, tickPeriod);
        readable_.start(descriptor_);
    }
    void count(std::size_t way, std::uint8_t number) {
        if (number != static_cast<std::uint8_t>(received.at(way)++)) throw tw::Error("input came out of turn");
    }
    void tick() {
        offsets_.at(ticks_++) = Clock::now() - simTime().sinceEpoch().to<Clock::duration>();
        if (ticks_ % (offsets_.size() / memorySamples) == 0) printMemory();
        if (ticks_ == offsets_.size()) tick_.cancel();
    }
    void readBytes() {
        std::array<std::uint8_t, 256> bytes{};
        const auto size = read(descriptor_, bytes.data(), bytes.size());
        for (int i = 0; i < size; ++i) inject(fromSocket_, bytes.at(i));
    }

    int descriptor_;
    std::vector<Clock::time_point> offsets_;
    std::size_t ticks_ = 0;
    tw::Input<std::uint8_t> fromSocket_{this, "fromSocket", [this](std::uint8_t number) { count(2, number); }};
    tw::Timer tick_{this, &Station::tick};
    tw::Watch readable_{this, &Station::readBytes};
};

void live(std::chrono::seconds length) {
    tw::Simulation sim{tw::Config::fromString("scheduler-class = RealTimeScheduler")};
    const std::pair<int, int> ends = connectOverLoopback();
    auto& station = sim.build<Station>(ends.second, length);
    const tw::SchedulerHandle handle = sim.getHandle();
    const std::int64_t rounds = length / 2ms;
    const std::jthread sender{[&] {
        const Clock::time_point start = Clock::now();
        for (std::int64_t round = 0; round < rounds; ++round) {
            std::this_thread::sleep_until(start + round * 2ms);
            const auto number = static_cast<std::uint8_t>(round);
            handle.inject(station.injected, number);
            handle.scheduleEvent(5ms, station.scheduled, number);
            handle.scheduleKeyedEvent(1h, station.scheduled, number).cancel();
            checked(write(ends.first, &number, 1));
        }
        std::this_thread::sleep_for(1s);
        handle.halt();
    }};
    sim.run();
    fmt::print("events {}\nsent {}\nreceived {}\ndrift {:.2f}\n", sim.getEventNumber(), 3 * rounds,
               station.received[0] + station.received[1] + station.received[2],
               std::chrono::duration<double, std::micro>{station.measureDrift()}.count());
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 1;
    if (std::string_view{argv[1]} == "churn") {
        churn(std::stoull(argv[2]));
    } else {
        live(std::chrono::seconds{std::stol(argv[2])});
    }
}
