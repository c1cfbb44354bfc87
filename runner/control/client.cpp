#include "client.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace tickwork::control {
namespace {

constexpr std::size_t longestLine = 16 << 20;
constexpr std::size_t mostUnsent = 1 << 20;
constexpr std::size_t longestRequestList = 1000;

/// Gives the ids of a line's requests as they are to be sent back. A number that is no 64-bit integer would lose digits
/// as a double, so the line is read a second time for the text of such an id.
class IdSpellings final : private nlohmann::json::json_sax_t {
public:
    IdSpellings(std::string_view line, bool isBatch) : line_(line), requestDepth_(isBatch ? 2 : 1) {}

    /// Empty for a notification. `place` is that of the request in its batch.
    std::string spell(const nlohmann::json& request, std::size_t place) {
        if (!request.contains("id")) return {};
        if (!request["id"].is_number_float()) return request["id"].dump();
        if (texts_.empty()) nlohmann::json::sax_parse(line_, static_cast<nlohmann::json::json_sax_t*>(this));
        return texts_.at(place);
    }

private:
    bool takeValue(int nesting = 0) {
        if (depth_ == requestDepth_ - 1) texts_.emplace_back();
        depth_ += nesting;
        isAtId_ = false;
        return true;
    }
    bool number_float(double /*value*/, const std::string& text) override {
        if (isAtId_) texts_.back() = text;
        return takeValue();
    }
    bool key(std::string& name) override {
        isAtId_ = depth_ == requestDepth_ && name == "id";
        return true;
    }
    bool null() override { return takeValue(); }
    bool boolean(bool /*value*/) override { return takeValue(); }
    bool number_integer(std::int64_t /*value*/) override { return takeValue(); }
    bool number_unsigned(std::uint64_t /*value*/) override { return takeValue(); }
    bool string(std::string& /*value*/) override { return takeValue(); }
    bool binary(binary_t& /*value*/) override { return takeValue(); }
    bool start_object(std::size_t /*size*/) override { return takeValue(1); }
    bool start_array(std::size_t /*size*/) override { return takeValue(1); }
    bool end_object() override { return --depth_ >= 0; }
    bool end_array() override { return --depth_ >= 0; }
    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& /*error*/) override {
        return false;
    }

    std::string_view line_;
    int requestDepth_;
    int depth_ = 0;
    bool isAtId_ = false;
    std::vector<std::string> texts_;  ///< One for each request.
};

bool isTransient(int error) { return error == EAGAIN || error == EINTR; }

}  // namespace

void Client::receive() {
    std::array<char, 64 << 10> bytes;
    const ssize_t size = ::recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (size > 0) {
        input_.append(bytes.data(), size);
    } else if ((size == 0 || !isTransient(errno)) && !std::exchange(isInputOver_, true)) {
        input_ += '\n';
    }
}

void Client::noteHangUp() {
    hasHungUp_ = true;
    // Read all that the peer sent before it hung up. That is at most what the socket's buffer holds.
    for (std::size_t size = SIZE_MAX; !isInputOver_ && std::exchange(size, input_.size()) != input_.size();) receive();
    output_.clear();
    sent_ = 0;
}

bool Client::isBackedUp() const { return output_.size() - sent_ > mostUnsent; }

Request* Client::peek() {
    for (;;) {
        if (isBackedUp()) flush();
        if (isBackedUp()) return nullptr;
        if (requests_.empty()) {
            if (!takeLine()) return nullptr;
            continue;
        }
        Request& request = requests_.front();
        if (request.ticket.list && request.ticket.list->done < request.placeInList) return nullptr;
        if (request.fault.empty()) return &request;
        request.ticket.refuse(ErrorCode::NoRequest, request.fault);
        pop();
    }
}

bool Client::takeLine() {
    const std::size_t end = input_.find('\n', scanned_);
    const bool isWhole = end != std::string::npos;
    const std::string_view line = std::string_view{input_}.substr(lineStart_, end - lineStart_);
    if (line.size() > longestLine && !std::exchange(isSkippingLine_, true)) {
        Ticket{weak_from_this(), "null"}.refuse(ErrorCode::NoRequest,
                                                fmt::format("a line may have {} MiB at most", longestLine >> 20));
    }
    if (isWhole) {
        if (!std::exchange(isSkippingLine_, false)) parse(line);
        lineStart_ = scanned_ = end + 1;
    } else {
        input_.erase(0, isSkippingLine_ ? input_.size() : lineStart_);
        lineStart_ = 0;
        scanned_ = input_.size();
    }
    return isWhole;
}

void Client::parse(std::string_view line) {
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    const Ticket nobody{weak_from_this(), "null"};
    if (isNestedTooDeep(line)) {
        return nobody.refuse(ErrorCode::NoRequest, fmt::format("a value may be nested {} deep at most", deepestJson));
    }
    nlohmann::json json;
    try {
        json = parseJson(line);
    } catch (const Error& error) {
        return nobody.refuse(ErrorCode::NotJson, error.what());
    }
    IdSpellings ids{line, json.is_array()};
    if (!json.is_array()) return requests_.push_back(makeRequest(json, ids.spell(json, 0)));
    if (json.empty() || json.size() > longestRequestList) {
        return nobody.refuse(ErrorCode::NoRequest, fmt::format("a batch has 1 to {} requests", longestRequestList));
    }
    const auto list = std::make_shared<ReplyList>(ReplyList{json.size()});
    for (std::size_t place = 0; place < json.size(); ++place) {
        Request& request = requests_.emplace_back(makeRequest(json[place], ids.spell(json[place], place)));
        request.ticket.list = list;
        request.placeInList = place;
    }
}

Request Client::makeRequest(nlohmann::json& json, const std::string& idText) {
    const auto take = [&json](const char* key) { return json.contains(key) ? std::move(json[key]) : nlohmann::json{}; };
    const nlohmann::json id = take("id");
    const nlohmann::json method = take("method");
    const nlohmann::json version = take("jsonrpc");
    nlohmann::json params = take("params");
    const bool isIdValid = id.is_null() || id.is_number() || id.is_string();
    const bool isOfVersion2 = version.is_string() && version.get_ref<const std::string&>() == "2.0";
    if (isIdValid && isOfVersion2 && method.is_string() && (params.is_null() || params.is_structured())) {
        return {{weak_from_this(), idText}, method.get<std::string>(), Params{std::move(params)}};
    }
    return {{weak_from_this(), isIdValid && !idText.empty() ? idText : "null"},
            {},
            Params{nlohmann::json{}},
            0,
            R"(a request looks like {"jsonrpc": "2.0", "id": 1, "method": "step", "params": {"count": 2}})"};
}

void Client::sendLine(std::string_view json) {
    if (!hasHungUp_) (output_ += json) += '\n';
}

void Client::notify(std::string_view method, std::string_view paramsJson) {
    sendLine(fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})", method, paramsJson));
}

void Client::flush() {
    if (!hasOutput()) return;
    const ssize_t size =
        ::send(socket_.get(), output_.data() + sent_, output_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0 && !isTransient(errno)) return noteHangUp();
    sent_ += std::max(size, ssize_t{0});
    if (sent_ >= output_.size() / 2) output_.erase(0, std::exchange(sent_, 0));
}

}  // namespace tickwork::control
