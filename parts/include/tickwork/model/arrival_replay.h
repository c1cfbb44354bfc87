#pragma once

#include <tickwork/model/table.h>
#include <tickwork/model/task.h>
#include <tickwork/model/timer.h>

#include <functional>
#include <memory>
#include <type_traits>

namespace tickwork {

/// Calls a handler for each row of a table, at the row's time. The parameters `name.file` and `name.column` say where
/// the times are: timestamps, which need `start-date`, or else times since t = 0.
///
/// The rows may stand in any order, and those of one time keep theirs. Rows from before the start are left out, but it
/// is an error if all are. If the first row to come lies after the time limit, that is a warning.
class ArrivalReplay final : public Member {
public:
    /// The handler takes a Table::Row. It is a member function of the owner, or a lambda such as `[this](auto row)
    /// {...}`. If it returns a Process, each call spawns that.
    template <class Owner, class Function>
    ArrivalReplay(Owner* owner, std::string_view name, Function handler)
        : ArrivalReplay(static_cast<Module*>(owner), name, Handler{[owner, handler](const Table::Row& row) {
                            const auto call = [&] {
                                if constexpr (std::is_member_function_pointer_v<Function>) {
                                    return (owner->*handler)(row);
                                } else {
                                    return handler(row);
                                }
                            };
                            if constexpr (std::is_void_v<decltype(call())>) {
                                call();
                            } else {
                                owner->spawn(call());
                            }
                        }}) {}

    /// How many rows are yet to come.
    std::size_t getRemaining() const;

private:
    using Handler = std::function<void(const Table::Row&)>;
    struct Schedule;

    ArrivalReplay(Module* owner, std::string_view name, Handler handler);
    void attach() override;
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    void saveState(StateWriter& out) const override;
    void restoreState(StateReader& in) override;
    void waitForNext();
    void arrive();

    Handler handler_;
    Param<std::string> file_;
    Param<std::string> column_;
    Timer timer_;
    std::shared_ptr<const Schedule> schedule_;
    std::size_t next_ = 0;
};

}  // namespace tickwork
