#pragma once

namespace tickwork::os {

/// While it exists, the thread that made it has a second stack for signal handlers. A stack overflow leaves no room for
/// a handler otherwise, so the runner could not report it or save the results. Give one to each thread that runs model
/// code. It does nothing if the thread has such a stack already, and takes no memory until it is used.
class SignalStack {
public:
    SignalStack();
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack();

private:
    void* memory_ = nullptr;
};

}  // namespace tickwork::os
