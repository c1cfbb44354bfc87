#pragma once

#include "support/kernel_test.h"

namespace support {

/// A Stage whose processes may be lambdas with captures, as it keeps them alive.
class ProcessTest : public testing::Test {
protected:
    /// Lets a test's lambda be a coroutine: only a Process is refused captures.
    using Story = tw::Task<int>;

    explicit ProcessTest(const std::string& iniLines = {}) : stage_(iniLines) {}

    tw::ProcessRef start(tw::Module& module, std::function<Story()> story, std::string name = "story") {
        const tw::ProcessRef process = module.spawn(tell(std::move(story)));
        process.setName(std::move(name));
        return process;
    }
    tw::ProcessRef start(std::function<Story()> story, std::string name = "story") {
        return start(script, std::move(story), std::move(name));
    }
    void note(const std::string& what) { script.note(what); }
    Trace play() { return stage_.play(); }
    std::string errorOfRun() {
        return errorOf([this] { sim.run(); });
    }
    Script& addScript(std::string_view name) { return stage_.addScript(name); }

private:
    static tw::Process tell(std::function<Story()> story) { co_await story(); }

    Stage stage_;

protected:
    tw::Simulation& sim = stage_.sim;
    Script& script = stage_.script;
};

/// Notes when it is destroyed.
class Farewell {
public:
    Farewell(Script& script, std::string words) : script_(script), words_(std::move(words)) {}
    Farewell(const Farewell&) = delete;
    Farewell& operator=(const Farewell&) = delete;
    ~Farewell() { script_.note(words_); }

private:
    Script& script_;
    std::string words_;
};

}  // namespace support
