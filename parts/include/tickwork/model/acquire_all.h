#pragma once

#include <tickwork/model/any_of.h>
#include <tickwork/model/resource.h>

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

/// One of the requests of acquireAll(). It stands in its resource's line, and is served only together with the others.
class [[nodiscard]] Resource::JointRequest final : public Request {
public:
    /// What the requests of one call share.
    struct Group {
        explicit Group(std::size_t requests) : size(requests) {}

        std::size_t size;
        std::vector<JointRequest*> begun;
        std::string kind;  ///< Equal for calls that ask for the same amounts of the same resources.
        Duration patience = Duration::never();
        bool isOver = false;
    };

    JointRequest(Request&& request, std::shared_ptr<Group> group)
        : Request(std::move(request)), group_(std::move(group)) {}

    Obstacles findObstacles() const override;
    Claim takeResult() { return takeClaim(); }

private:
    void begin() override;
    bool tryTake() override;
    void onTaken() override { endAll(true); }
    void withdraw() override { endAll(false); }
    std::string_view getKind() const override { return group_->kind; }
    bool hasOnePriority() const;
    std::string describeKind() const;
    bool isAvailable() const;
    void endAll(bool areServed);

    std::shared_ptr<Group> group_;
};

/// To be awaited: takes several resources at once, or none. Gives a std::tuple of Claims, which are all empty if the
/// shortest patience among the requests ran out.
///
///     auto [doctor, room] = co_await tw::acquireAll(doctors.acquire(), rooms.acquire({.amount = 2}));
///
/// While it waits it holds nothing, and those behind it in a line may take what it cannot use yet.
template <std::same_as<Resource::Acquire>... Requests>
auto acquireAll(Requests... requests) {
    const auto group = std::make_shared<Resource::JointRequest::Group>(sizeof...(Requests));
    return allOf(Resource::JointRequest{std::move(requests), group}...);
}

/// The same for any number of resources. Gives a std::vector of Claims.
inline auto acquireAll(std::vector<Resource::Acquire> requests) {
    const auto group = std::make_shared<Resource::JointRequest::Group>(requests.size());
    std::vector<Resource::JointRequest> parts;
    parts.reserve(requests.size());
    for (Resource::Acquire& request : requests) parts.emplace_back(std::move(request), group);
    return allOf(std::move(parts));
}

}  // namespace tickwork
