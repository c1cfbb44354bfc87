// What the tests of the view look at.

#include <tickwork/continuous.h>
#include <tickwork/tickwork.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

namespace tw = tickwork;
using namespace std::chrono_literals;

namespace {

struct Note {
    int sequence = 0;
    std::string text;
    TICKWORK_FIELDS(sequence, text)
};

class Writer : public tw::Module {
public:
    tw::Output<Note> out{this, "out"};

private:
    void initialize() override { next_.scheduleAfter(gap_()); }
    void write() {
        logInfo("writes {}", text_());
        out.send({++written_, text_() == "pid" ? std::to_string(::getpid()) : text_()});
        if (written_ == crashAt_()) std::abort();
        if (written_ != count_()) next_.scheduleAfter(gap_());
    }

    tw::VolatileParam<tw::Duration> gap_{this, "gap", {.defaultValue = 1s}};
    tw::Param<std::string> text_{this, "text", {.defaultValue = "hello"}};
    tw::Param<int> count_{this, "count", {.defaultValue = 0}};
    tw::Param<int> crashAt_{this, "crashAt", {.defaultValue = 0}};
    tw::Timer next_{this, "next", &Writer::write};
    tw::Look look_{this, {.label = [this] { return text_(); }}};
    int written_ = 0;
    TICKWORK_STATE(written_)
};

/// One reader takes 300 ms for each note.
class Reader : public tw::Module {
public:
    tw::Input<Note> in{this, "in", [this](const Note& note) { spawn(read(note.sequence)); }};

private:
    tw::Process read(int sequence) {
        co_await desk_.use(300ms);
        sum_ += sequence;
    }

    tw::Resource desk_{this, "desk"};
    int sum_ = 0;
    TICKWORK_STATE(sum_)
};

class Post : public tw::Module {
    void build() override {
        auto& writer = add<Writer>("writer");
        connect(writer.out, add<Reader>("reader").in, 100ms);
    }
};

/// Goes round on a circle whose radius is its place in the swarm, in metres.
class Orbit : public tw::Module {
    tw::Look::Point locate() const {
        const double radius = getOwner()->getIndex() + 1;
        const double angle = radius + simTime().sinceEpoch().toSeconds() / 10;
        return {radius * std::cos(angle), radius * std::sin(angle)};
    }

    tw::Look look_{this, {.position = [this] { return locate(); }}};
};

class Bee : public tw::Module {
    void build() override { add<Orbit>("orbit"); }

    tw::Look look_{this, {.color = [this] { return getIndex() % 2 == 0 ? "orange" : "teal"; }}};
};

/// Has a guest from t=1s to t=2s.
class Swarm : public tw::Module {
    void build() override { addVector<Bee>("bee", size_()); }
    void initialize() override { spawn(host()); }
    tw::Process host() {
        co_await tw::delay(1s);
        auto& guest = add<tw::Module>("guest");
        co_await tw::delay(1s);
        guest.deleteModule();
    }

    tw::Param<int> size_{this, "size", {.defaultValue = 3}};
};

/// Goes 2 m each second, and has no events.
class Cart : public tw::Module {
    using State = std::array<double, 1>;
    tw::Continuous<1> motion_{this, "motion", State{0}, [](const State&) { return State{2}; }, {.names = {"distance"}}};
};

}  // namespace

TICKWORK_REGISTER_CLASS(Cart);
TICKWORK_REGISTER_CLASS(Post);
TICKWORK_REGISTER_CLASS(Swarm);
