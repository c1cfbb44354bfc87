// Typical mistakes in a model. This file must not compile, and for each line that says "expect:" the compiler must
// print the words that follow.

#include <tickwork/tickwork.h>

namespace tw = tickwork;

struct Job {};

struct Node : tw::Module {
    void takeText(const std::string& text);
    void takeJob(Job job);

    // expect: the handler of an Input<T> takes (T)
    tw::Input<Job> wrongType{this, "wrongType", &Node::takeText};
    // expect: the handler of an Input<void> takes nothing
    tw::Input<void> bell{this, "bell", &Node::takeJob};
    // expect: the handler of a Timer takes no arguments
    tw::Timer timer{this, &Node::takeJob};
    // expect: the handler of a Query<Argument, Reply> takes (Argument)
    tw::Query<Job, int> noReply{this, "noReply", &Node::takeJob};
    // expect: the default of an integer or a bool
    tw::Param<int> count{this, "count", {.defaultValue = 2.5}};

    tw::Output<int> numbers{this, "numbers"};
    tw::OutputVector<Job> jobs{this, "jobs"};
};

using namespace std::chrono_literals;
// expect: for a length of time, write std::chrono::days{1}
const auto oneDay = tw::delay(1d);

struct Narrow : tw::Module {
    // expect: a parameter is a bool, an integer, a double
    tw::Param<float> narrow{this, "narrow"};
};

class Hidden : tw::Module {};

class Shy : public tw::Module {
    Shy() = default;
};

struct Network : tw::Module {
    void build() override {
        auto& node = add<Node>("node");
        // expect: connect: the two ports carry different types
        connect(node.numbers, node.wrongType);
        // expect: connect takes two ports
        connect(node.jobs, node.wrongType);
        // expect: the handler of subscribe<T> takes
        subscribe<Job>("done", [](int) {});
        // expect: class Name : public tickwork::Module
        add<Hidden>("hidden");
        // expect: the module needs a public constructor
        add<Shy>("shy");
        // expect: read a Param by calling it
        add<Node>("other", tw::Assign{"count", node.count});
    }
};

struct Unfinished : tw::Scheduler {};
// expect: overrides every pure virtual function
TICKWORK_REGISTER_CLASS(Unfinished);

struct Linked {
    Linked* next = nullptr;
    // expect: TICKWORK_FIELDS: a field is a number
    TICKWORK_FIELDS(next)
};
std::string linkedText = tw::toText(Linked{});

struct Story : tw::Module {
    // expect: a const or rvalue reference may die at the first wait
    tw::Process tell(const std::string& words) { co_return logInfo("{}", words); }
    tw::Process wait() {
        // expect: a process awaits a wait such as
        co_await std::chrono::seconds{1};
    }
    void initialize() override {
        // expect: the captures of a lambda die at the first wait
        spawn([this]() -> tw::Process { co_await wait(); }());
    }
};

// Apart from those above, as a compiler may say no more about a function that has failed.
struct Sequel : tw::Module {
    tw::Process wait();
    void initialize() override {
        // expect: nodiscard
        wait();
    }
    tw::Task<int> answer() { co_return 1; }
    // expect: a handler that is a coroutine returns tickwork::Process
    tw::Timer timer{this, &Sequel::answer};
};
TICKWORK_REGISTER_CLASS(Sequel);
