#pragma once

#include <tickwork/config/error.h>
#include <tickwork/model/time.h>

#include <memory>
#include <string>
#include <string_view>

#include "json_values.h"

namespace tickwork::control {

class Client;

/// JSON-RPC's own, and the two of this protocol.
enum class ErrorCode {
    NotJson = -32700,
    NoRequest = -32600,
    UnknownMethod = -32601,
    BadParams = -32602,
    Refused = 1,
    RunIsOver = 2,
};

/// Any other Error of a request has the code Refused.
class ProtocolError : public Error {
public:
    ProtocolError(ErrorCode code, const std::string& message) : Error(message), code_(code) {}
    ErrorCode getCode() const { return code_; }

private:
    ErrorCode code_;
};

/// Text that is not UTF-8, as in a name or a model's error, gets replacement characters.
std::string dump(const FieldJson& json);

/// Call it before the parser, which would build the whole value first.
bool isNestedTooDeep(std::string_view line);

/// The replies to a list of requests, which go out together.
struct ReplyList {
    std::size_t size = 0;
    std::size_t done = 0;
    std::string text = {};
};

/// Where the reply to one request goes. Use it once; a client that has left gets nothing.
struct Ticket {
    void answer(std::string_view resultJson) const;
    void refuse(ErrorCode code, const std::string& message) const;

    std::weak_ptr<Client> client;
    std::string id;  ///< As JSON. Empty for a notification.
    std::shared_ptr<ReplyList> list = {};

private:
    void reply(std::string_view key, std::string_view json) const;
};

/// A request's parameters, by name. A missing one, or one of the wrong type, is a ProtocolError.
class Params {
public:
    explicit Params(nlohmann::json json) : json_(std::move(json)) {}

    /// `known` is separated by blanks.
    void requireAmong(std::string_view known) const;
    bool has(const char* name) const { return json_.contains(name) && !json_[name].is_null(); }
    /// Null if it is missing.
    const nlohmann::json& getAny(const char* name) const;
    const nlohmann::json& getList(const char* name) const;
    const std::string& getText(const char* name) const;
    std::uint64_t getCount(const char* name) const;
    std::uint64_t getCount(const char* name, std::uint64_t fallback) const {
        return has(name) ? getCount(name) : fallback;
    }
    bool isSet(const char* name) const;
    Duration getTime(const char* name) const;

private:
    const nlohmann::json& require(const char* name, nlohmann::json::value_t type, std::string_view expected) const;

    nlohmann::json json_;
};

Duration readTime(const nlohmann::json& json);

struct Request {
    Ticket ticket;
    std::string method;
    Params params;
    std::size_t placeInList = 0;
    std::string fault = {};  ///< Why this is no request, if it is none.
};

}  // namespace tickwork::control
