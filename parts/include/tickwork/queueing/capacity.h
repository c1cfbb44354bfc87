#pragma once

#include <tickwork/model/param.h>

#include <cstdint>
#include <limits>

namespace tickwork {

/// The capacity that the ini file writes as `inf`.
inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

namespace queueing {

/// The parameter `name.capacity` of a resource, store or tank. It takes `inf`, and may change during a run.
template <class Amount>
class Capacity final : public Parameter {
public:
    struct Declaration {
        Amount defaultValue;
        bool mayBeZero;
        std::string_view doc;
        /// Called when `change-at`, a client or a restore has given the parameter another value.
        void (*follow)(Member& limited);
    };

    Capacity(Member& limited, const Declaration& declaration);

    Amount operator()() const {
        resolve();
        return value_;
    }
    Value getValue() const override;
    std::string getTypeName() const override { return std::integral<Amount> ? "int64_t" : "double"; }

private:
    Amount convert(const Value& value) const;
    void assign(const Value& value) override { value_ = convert(value); }
    void requireFit(const Value& value) const override { convert(value); }
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    bool isDuration() const override { return false; }
    void onChange() override { follow_(limited_); }

    bool mayBeZero_;
    Amount value_;
    Member& limited_;
    void (*follow_)(Member&);
};

extern template class Capacity<std::int64_t>;
extern template class Capacity<double>;

}  // namespace queueing
}  // namespace tickwork
