// Must not compile.
#include <tickwork/model/link.h>

void connectWithRate(tickwork::Output<int>& out, tickwork::Input<int>& in) {
    tickwork::Module::connect(out, in, tickwork::Channel{.datarate = 1e9});
}
