#include <tickwork/config/error.h>
#include <tickwork/model/query.h>

#include "stack.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <exception>

namespace tickwork::detail {
namespace {

thread_local const Answering* innermostAnswer = nullptr;

}  // namespace

Answering::Answering(const Port& query)
    : query_(query),
      outer_(innermostAnswer),
      asker_(agendaOf(*query.getOwner()).getCurrentModule()),
      depth_(outer_ != nullptr ? outer_->depth_ + 1 : 1),
      exceptions_(std::uncaught_exceptions()) {
    // The second bound is for a stack without one.
    constexpr std::size_t stackReserve = 128 << 10;
    constexpr int deepest = 1'000'000;
    if (depth_ > 4 && (os::measureFreeStack() < stackReserve || depth_ > deepest)) refuse();
    agendaOf(*query.getOwner()).noteChange();
    innermostAnswer = this;
    agendaOf(*query.getOwner()).setCurrentModule(query.getOwner());
}

Answering::~Answering() {
    innermostAnswer = outer_;
    if (std::uncaught_exceptions() == exceptions_) agendaOf(*query_.getOwner()).setCurrentModule(asker_);
}

void Answering::refuse() const {
    std::vector<std::string> cycle{query_.getFullPath()};
    const Answering* each = outer_;
    for (; each != nullptr && &each->query_ != &query_; each = each->outer_)
        cycle.push_back(each->query_.getFullPath());
    if (each == nullptr) {
        throw Error(fmt::format("a chain of {} queries, up to {}, has used up the stack; `ulimit -s` gives it more",
                                depth_, cycle[0]));
    }
    std::reverse(cycle.begin() + 1, cycle.end());
    constexpr std::size_t mostShown = 10;
    if (cycle.size() > mostShown + 1) {
        cycle[mostShown] = fmt::format("{} more", cycle.size() - mostShown);
        cycle.resize(mostShown + 1);
    }
    throw Error(fmt::format("queries ask each other without end, {} deep by now: {} -> {}", depth_,
                            fmt::join(cycle, " -> "), cycle[0]));
}

}  // namespace tickwork::detail
