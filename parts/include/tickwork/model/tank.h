#pragma once

#include <tickwork/model/param.h>
#include <tickwork/queueing/stock.h>

#include <limits>

namespace tickwork {

/// Unless the parameters `name.capacity` and `name.level` are set.
struct TankOptions {
    double capacity = std::numeric_limits<double>::infinity();
    double level = 0;
    std::string_view timeUnit = {};  ///< Of the recorded waits, such as "min". The default is seconds.
};

/// An amount, such as fuel, that processes put and get. It records what a Store does.
///
/// Amounts of up to six decimals add up without drift, and a request that misses by a part in 10^12 is met.
class Tank final : public queueing::Stock {
public:
    class Transfer;

    Tank(Module* owner, std::string_view name, TankOptions options = {});
    ~Tank() override { close(); }

    /// To be awaited. Each moves the whole amount at once, or gives false if patience runs out.
    Transfer get(double amount, WaitOptions options = {});
    Transfer put(double amount, WaitOptions options = {});
    /// For handlers. Neither overtakes a process that waits.
    [[nodiscard]] bool tryGet(double amount) { return tryNow(getters_, amount); }
    [[nodiscard]] bool tryPut(double amount) { return tryNow(putters_, amount); }

    double getLevel() const { return isFilled_ ? level_ : firstLevel_(); }
    double getCapacity() const { return capacity_(); }

private:
    friend Side<Tank>;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void attach() override;
    void saveState(StateWriter& out) const override { out.write(level_); }
    void restoreState(StateReader& in) override { in.read(level_); }
    void requireAmount(double amount) const;
    bool tryNow(WaitQueue& side, double amount);
    bool move(const WaitQueue& side, double amount);
    void settle();
    void followCapacity() override { settle(); }

    queueing::Capacity<double> capacity_;
    Param<double> firstLevel_;
    double level_ = 0;
    bool isFilled_ = false;  ///< The first level has been read.
};

class [[nodiscard]] Tank::Transfer final : public Side<Tank> {
public:
    Transfer(Transfer&&) = default;
    ~Transfer() override;

    bool takeResult() { return std::exchange(isDone_, false); }

private:
    friend Tank;

    Transfer(Tank& tank, WaitQueue& side, double amount, WaitOptions options);
    bool tryTake() override { return isDone_ = stock_->move(*side_, amount_); }

    WaitQueue* side_;
    double amount_;
    bool isDone_ = false;
};

}  // namespace tickwork
