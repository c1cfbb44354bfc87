#pragma once

#include <tickwork/detail/router.h>

namespace tickwork::detail {

class Catalogue;
struct Network;
struct TreeChanges;

/// All that the modules of one partition share. Only its thread uses it, so nothing here needs a lock.
struct alignas(64) Site {
    Site(Network& whole, int index, std::unique_ptr<Scheduler> scheduler);
    ~Site();

    Agenda agenda;
    Router router;
    Network& network;
    const std::unique_ptr<Catalogue> catalogue;
    const std::unique_ptr<TreeChanges> changes;
};

}  // namespace tickwork::detail
