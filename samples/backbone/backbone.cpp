// Routers and links from a CSV file. One link fails for a while, and the traffic finds its way around.
#include <tickwork/tickwork.h>

#include <filesystem>
#include <string>
#include <vector>

namespace tw = tickwork;

struct Packet {
    std::size_t destination = 0;
    std::int64_t bytes = 0;
    tw::SimTime created;
    std::int64_t bitLength() const { return 8 * bytes; }
    TICKWORK_FIELDS(destination, bytes, created)
};

class Router;

/// What all routers read, and none changes.
struct Map {
    std::vector<Router*> routers;
    tw::Topology topology;
};

class Router : public tw::Module {
public:
    explicit Router(const Map& map) : map_(map) {}

    void route(Packet packet) {
        const Router& destination = *map_.routers[packet.destination];
        if (&destination == this) {
            goodput.add(packet.bitLength());
            delay.record(simTime() - packet.created);
        } else if (const int port = map_.topology.nextHop(*this, destination); port >= 0) {
            out[port].send(packet);
        } else {
            unroutable.add();
        }
    }

    tw::Input<Packet> in{this, "in", &Router::route};
    tw::OutputVector<Packet> out{this, "out"};

private:
    void initialize() override { awaitPacket(); }
    void awaitPacket() { next.scheduleAfter(tw::Duration::fromSeconds(rng().exponential(8.0 * bytes() / load()))); }
    void emit() {
        // Any router but this one, which the last stands in for.
        const std::size_t last = map_.routers.size() - 1;
        const auto drawn = static_cast<std::size_t>(rng().intuniform(0, std::ssize(map_.routers) - 2));
        route({map_.routers[drawn] == this ? last : drawn, bytes(), simTime()});
        awaitPacket();
    }

    const Map& map_;
    tw::Param<double> load{this, "load", {.unit = "bps", .doc = "What it offers to the others"}};
    tw::Param<int> bytes{this, "bytes", {.defaultValue = 1500, .unit = "B"}};
    tw::Timer next{this, &Router::emit};
    tw::Counter goodput{this, "goodput", {.unit = "b", .pooled = true}};
    tw::Counter unroutable{this, "unroutable", {.pooled = true}};
    tw::Statistic delay{this, "delay", {.unit = "ms", .percentiles = true, .pooled = true}};
    TICKWORK_STATE()
};

class Backbone : public tw::Module {
    bool isParallelSafe() const override { return true; }

    void build() override {
        bool hasFailure = false;
        for (const tw::Table::Row& row : tw::Table{this, linkFile()}.rows()) {
            const auto from = row.get<std::string>("from");
            const auto to = row.get<std::string>("to");
            const tw::Channel channel{row.get<double>("datarate", "bps"), row.get<tw::Duration>("delay")};
            const bool fails = failing() == std::vector{from, to} || failing() == std::vector{to, from};
            Router& a = routerAt(from);
            Router& b = routerAt(to);
            for (tw::Link* link : {&connect(a.out.append(), b.in, channel), &connect(b.out.append(), a.in, channel)}) {
                if (fails) link->planOutage(tw::SimTime{failAt()}, tw::SimTime{repairAt()});
            }
            hasFailure |= fails;
        }
        if (!hasFailure && !failing().empty()) throw tw::Error("'failing' names no link of " + linkFile().string());
        map_.topology = tw::Topology{map_.routers, {.metric = tw::Metric::Delay}};
    }
    Router& routerAt(const std::string& city) {
        if (auto* known = dynamic_cast<Router*>(findChild(city))) return *known;
        return *map_.routers.emplace_back(&add<Router>(city, map_));
    }

    tw::Param<std::filesystem::path> linkFile{this, "linkFile"};
    tw::Param<std::vector<std::string>> failing{this, "failing", {.doc = "The two ends of a link, or [] for none"}};
    tw::Param<tw::Duration> failAt{this, "failAt"}, repairAt{this, "repairAt"};
    Map map_;
    TICKWORK_STATE()
};
TICKWORK_REGISTER_CLASS(Backbone);
