#include <tickwork/detail/site.h>

#include "catalogue.h"
#include "network.h"

namespace tickwork::detail {

Site::Site(Network& whole, int index, std::unique_ptr<Scheduler> scheduler)
    : agenda(whole.run, index, std::move(scheduler)),
      router(agenda, whole.borders),
      network(whole),
      catalogue(std::make_unique<Catalogue>()),
      changes(std::make_unique<TreeChanges>()) {
    agenda.getLoop().applyTreeChanges = [this] { network.tree.applyChanges(*this); };
    agenda.getLoop().sweep = [this] { network.ports.recycle(agenda.sweep()); };
}

Site::~Site() = default;

}  // namespace tickwork::detail
