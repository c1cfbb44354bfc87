// Whole fields against closed forms, against a plain reference, and under other schedulers.
#include "core/checkpoint/checkpoint_test.h"
#include "field.h"

#include <cmath>
#include <numbers>

namespace wireless {
namespace {

/// Places senders on a circle of 10 m around a receiver, offers Poisson traffic of `load` frames a frame time, and
/// gives the frames that are received in a frame time.
double measureAloha(double load, bool isSlotted) {
    constexpr int frames = 3000;
    constexpr int senders = 12;
    Field field;
    const Node& receiver = field.addNode(0);
    std::vector<Node*> ring;
    ring.reserve(senders);
    for (int i = 0; i < senders; ++i) ring.push_back(&field.addNode(10 * std::cos(i), 10 * std::sin(i)));
    tw::Rng rng{1};
    tw::Duration time;
    for (int frame = 0; frame < frames; ++frame) {
        time += rng.exponential(1ms) / load;
        ring[frame % senders]->sendAt(isSlotted ? time - time % 1ms : time, frame);
    }
    field.sim.run();
    return static_cast<double>(receiver.got.size()) / (time / 1ms);
}

TEST(WirelessTheory, PureAloha) { EXPECT_NEAR(measureAloha(0.5, false), 0.5 * std::exp(-1), 0.015); }

TEST(WirelessTheory, SlottedAloha) { EXPECT_NEAR(measureAloha(1, true), std::exp(-1), 0.025); }

TEST(WirelessTheory, CarrierSenseHelpsOnlyTerminalsThatHearEachOther) {
    for (const double distance : {40, 80}) {
        constexpr int rounds = 1000;
        Field field;
        const Node& receiver = field.addNode(0);
        tw::Rng rng{2};
        for (Node* node : {&field.addNode(distance), &field.addNode(-distance)}) {
            for (int round = 0; round < rounds; ++round) {
                node->at(round * 10ms + rng.uniform(0ms, 4ms), [node] {
                    if (!node->radio.isChannelBusy()) node->out.send({0, shortFrame});
                });
            }
        }
        field.sim.run();
        // Two instants in 4 ms lie within one frame of each other with the chance 1 - (3/4)^2.
        const auto collided = static_cast<double>(receiver.radio.getCounts().lostToInterference);
        EXPECT_NEAR(collided / (2 * rounds), distance == 80 ? 7.0 / 16 : 0, distance == 80 ? 0.047 : 0.002);
    }
}

/// Works out what a node receives by looking at all pairs of frames.
struct Reference {
    struct Sent {
        const Node* sender;
        tw::SimTime start;
        tw::Duration length;
    };
    struct Heard {
        tw::SimTime start;
        tw::SimTime end;
        double power;
    };

    static Heard hear(const Sent& sent, const Node& node) {
        const tw::Position from = sent.sender->mobility.getPositionAt(sent.start);
        const double distance = std::max(1.0, from.distanceTo(node.mobility.getPositionAt(sent.start)));
        const tw::SimTime start = sent.start + tw::Duration::fromSeconds(distance / 299'792'458);
        const double power = 1e-4 / std::pow(distance, 3);
        return {start, start + sent.length, power >= 1e-12 ? power : 0};
    }
    bool isReceived(const Sent& sent, const Node& node) const {
        const Heard wanted = hear(sent, node);
        if (sent.sender == &node || wanted.power < 1e-10) return false;
        std::vector<Heard> others;
        for (const Sent& other : all) {
            const bool isOwn = other.sender == &node;
            const Heard heard = isOwn ? Heard{other.start, other.start + other.length, INFINITY} : hear(other, node);
            if (&other != &sent && heard.start < wanted.end && wanted.start < heard.end) others.push_back(heard);
        }
        return std::ranges::all_of(others, [&](const Heard& newcomer) {
            double noise = 1e-11;
            const tw::SimTime time = std::max(newcomer.start, wanted.start);
            for (const Heard& other : others) noise += other.start <= time && time < other.end ? other.power : 0;
            return wanted.power / noise >= std::pow(10, 0.6);
        });
    }

    std::vector<Sent> all;
};

TEST(WirelessTheory, AgreesWithAllPairsOnRandomFieldsOfFastNodes) {
    for (int seed = 0; seed < 3; ++seed) {
        Field field{
            fmt::format("seed-set = {}\n**.motion = \"randomWaypoint\"\n**.width = 6km\n**.height = 200m\n"
                        "**.minSpeed = 1kmps\n**.speed = 20kmps",
                        seed)};
        tw::Rng rng{static_cast<std::uint64_t>(seed)};
        std::vector<Node*> nodes;
        Reference reference;
        for (int i = 0; i < 60; ++i) {
            Node& node = *nodes.emplace_back(&field.addMoving());
            for (tw::Duration time = rng.exponential(8ms); time < 40ms; time += 3ms + rng.exponential(8ms)) {
                const std::int64_t bits = rng.intuniform(100, 2900);
                node.sendAt(time, static_cast<int>(reference.all.size()), bits);
                reference.all.push_back({&node, tw::SimTime{time}, bits * 1us});
            }
        }
        field.sim.run();
        std::int64_t received = 0;
        std::int64_t collided = 0;
        for (const Node* node : nodes) {
            std::vector<int> expected;
            for (int id = 0; id < std::ssize(reference.all); ++id) {
                if (reference.isReceived(reference.all[id], *node)) expected.push_back(id);
            }
            EXPECT_THAT(node->got, testing::UnorderedElementsAreArray(expected)) << "seed " << seed;
            received += node->radio.getCounts().received;
            collided += node->radio.getCounts().lostToInterference;
        }
        EXPECT_GT(std::min(received, collided), 30);
    }
}

/// Roams, and sends whenever its timer finds the channel clear.
struct Talker : tw::Module {
    explicit Talker(tw::Medium<Frame>& air)
        : radio(add<tw::Radio<Frame>>("radio", air, add<tw::Mobility>("mobility"))) {
        connect(out, radio.in);
        connect(radio.out, in);
    }
    void initialize() override { next.scheduleAfter(rng().exponential(10ms)); }
    void talk() {
        radio.setChannel(static_cast<int>(rng().intuniform(0, 1)));
        if (!radio.isChannelBusy()) out.send({getIndex(), shortFrame});
        initialize();
    }

    tw::Radio<Frame>& radio;
    tw::Output<Frame> out{this, "out"};
    tw::Input<Frame> in{this, "in", [this](Frame frame) { senders.record(frame.id); }};
    tw::Timer next{this, "next", &Talker::talk};
    tw::Statistic senders{this, "senders"};
    TICKWORK_STATE()
};

struct Crowd : tw::Module {
    bool isParallelSafe() const override { return true; }
    void build() override { addVector<Talker>("talker", 20, add<tw::Medium<Frame>>("air")); }
};

using WirelessThreads = support::CheckpointTest;

TEST_F(WirelessThreads, GiveTheSameAnswerAlsoAfterACheckpoint) {
    for (const std::string turnaround : {"0s", "100us"}) {
        const std::string lines = fmt::format(
            "sim-time-limit = 30ms\nrecord-fingerprint = true\n**.motion = \"randomWaypoint\"\n"
            "**.width = 400m\n**.height = 400m\n**.speed = 20kmps\n*.air.shadowing = 4dB\n"
            "**.sendConsumption = 1W\n**.turnaround = {}\n{}",
            turnaround, usualAir);
        tw::Simulation sequential{ini(lines)};
        sequential.build<Crowd>();
        const auto expected = support::Answer::of(sequential);
        EXPECT_GT(expected.events, 1000U);
        saveAt<Crowd>(13ms, lines);
        for (const bool isRestored : {false, true}) {
            tw::Simulation parallel{ini("scheduler-class = ParallelScheduler\nparsim-num-partitions = 2\n" + lines)};
            parallel.build<Crowd>();
            if (isRestored) parallel.restore(file);
            support::expectSame(support::Answer::of(parallel), expected);
            EXPECT_EQ(parallel.getPartitionCount(), 2);
        }
    }
}

}  // namespace
}  // namespace wireless
