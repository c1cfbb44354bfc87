#include <tickwork/config/error.h>
#include <tickwork/model/tank.h>

#include <algorithm>
#include <cmath>

namespace tickwork {
namespace {

bool isAtMost(double amount, double bound) {
    constexpr double roundingAllowance = 1e-12;
    return amount <= bound + bound * roundingAllowance;
}

/// A sum that is within its rounding error of a whole number of millionths is that number. Otherwise the errors of many
/// amounts such as 0.1 would add up to more than any fixed allowance.
double addAmount(double level, double amount) {
    const double sum = level + amount;
    const double decimal = std::round(sum * 1e6) / 1e6;
    const double roundingError = 2 * std::numeric_limits<double>::epsilon() * std::max(level, sum);
    return std::abs(decimal - sum) <= roundingError ? decimal : sum;
}

}  // namespace

Tank::Tank(Module* owner, std::string_view name, TankOptions options)
    : Stock(owner, name, options.timeUnit),
      capacity_(*this, {.defaultValue = options.capacity,
                        .mayBeZero = false,
                        .doc = "How much the tank has room for, or inf.",
                        .follow = followCapacityOf}),
      firstLevel_(owner, getName() + ".level",
                  {.defaultValue = options.level, .doc = "How much the tank holds at the start."}) {
    attachIfLate();
}

void Tank::attach() {
    if (!(getCapacity() > 0 && firstLevel_() >= 0 && firstLevel_() <= getCapacity() && std::isfinite(firstLevel_()))) {
        throw Error(
            fmt::format("{} has a capacity of {} and a level of {}; it needs a capacity above 0, and a finite "
                        "level from 0 to that",
                        getFullPath(), getCapacity(), firstLevel_()));
    }
    if (std::isfinite(getCapacity())) putters_.startRecording();
    level_ = getLevel();
    isFilled_ = true;
    settle();
}

Tank::Transfer Tank::get(double amount, WaitOptions options) { return {*this, getters_, amount, options}; }
Tank::Transfer Tank::put(double amount, WaitOptions options) { return {*this, putters_, amount, options}; }

void Tank::requireAmount(double amount) const {
    getters_.requireAccess();
    if (amount >= 0 && std::isfinite(amount)) return;
    throw Error(fmt::format("the amount {} for {} is negative or not finite", amount, getFullPath()));
}

bool Tank::tryNow(WaitQueue& side, double amount) {
    requireAmount(amount);
    if (side.getLength() != 0 || !move(side, amount)) return false;
    side.recordServiceAtOnce();
    settle();
    return true;
}

bool Tank::move(const WaitQueue& side, double amount) {
    const double level = getLevel();
    const bool isGet = &side == &getters_;
    if (isGet ? !isAtMost(amount, level) : !isAtMost(level + amount, getCapacity())) return false;
    level_ = isGet ? std::max(0.0, addAmount(level, -amount))
                   : std::min(addAmount(level, amount), std::max(getCapacity(), level));
    isFilled_ = true;
    return true;
}

void Tank::settle() {
    serveBothSides();
    levelRecord_.set(level_);
}

Tank::Transfer::Transfer(Tank& tank, WaitQueue& side, double amount, WaitOptions options)
    : Side(tank, side, options), side_(&side), amount_(amount) {
    tank.requireAmount(amount);
    if (isAtMost(amount, std::max(tank.getCapacity(), tank.getLevel())) || tank.capacity_.hasPlannedChanges()) return;
    throw Error(fmt::format("the amount {} can never fit {}, whose capacity is {}", amount, tank.getFullPath(),
                            tank.getCapacity()));
}

Tank::Transfer::~Transfer() {
    if (!isDone_ || !hasQueue() || side_ != &stock_->getters_) return;
    // The tank may then hold more than its capacity for a while, which is better than to lose the amount.
    stock_->level_ = addAmount(stock_->level_, amount_);
    stock_->settle();
}

}  // namespace tickwork
