#include "request.h"

#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "client.h"

namespace tickwork::control {
namespace {

bool hasWord(std::string_view words, std::string_view word) {
    for (std::size_t start = 0; start < words.size();) {
        const std::size_t end = std::min(words.find(' ', start), words.size());
        if (words.substr(start, end - start) == word) return true;
        start = end + 1;
    }
    return false;
}

}  // namespace

std::string dump(const FieldJson& json) { return json.dump(-1, ' ', false, FieldJson::error_handler_t::replace); }

bool isNestedTooDeep(std::string_view line) {
    constexpr std::ptrdiff_t deepest = deepestJson + 10;
    if (std::ssize(line) <= deepest) return false;
    std::ptrdiff_t depth = 0;
    bool isInString = false;
    for (std::size_t i = 0; i < line.size() && depth <= deepest; ++i) {
        const char letter = line[i];
        if (letter == '"') isInString = !isInString;
        if (letter == '\\') ++i;
        if (!isInString && (letter == '[' || letter == '{')) ++depth;
        if (!isInString && (letter == ']' || letter == '}')) --depth;
    }
    return depth > deepest;
}

void Ticket::answer(std::string_view resultJson) const { reply("result", resultJson); }

void Ticket::refuse(ErrorCode code, const std::string& message) const {
    reply("error", dump({{"code", static_cast<int>(code)}, {"message", message}}));
}

void Ticket::reply(std::string_view key, std::string_view json) const {
    std::string text = id.empty() ? "" : fmt::format(R"({{"jsonrpc":"2.0","id":{},"{}":{}}})", id, key, json);
    if (list) {
        if (!text.empty()) (list->text += list->text.empty() ? '[' : ',') += text;
        if (++list->done < list->size || list->text.empty()) return;
        text = std::move(list->text) + ']';
    }
    if (const std::shared_ptr<Client> receiver = client.lock(); receiver && !text.empty()) receiver->sendLine(text);
}

void Params::requireAmong(std::string_view known) const {
    if (json_.is_array() && !json_.empty()) throw ProtocolError(ErrorCode::BadParams, "params are given by name");
    for (auto item = json_.begin(); item != json_.end(); ++item) {
        if (hasWord(known, item.key())) continue;
        std::vector<std::string> names;
        boost::split(names, known, [](char letter) { return letter == ' '; });
        const std::string name = item.key().substr(0, 60);
        throw ProtocolError(ErrorCode::BadParams,
                            fmt::format("there is no param '{}'{}", name, suggestNames(name, names)));
    }
}

const nlohmann::json& Params::getAny(const char* name) const {
    static const nlohmann::json null;
    return json_.contains(name) ? json_[name] : null;
}

const nlohmann::json& Params::require(const char* name, nlohmann::json::value_t type, std::string_view expected) const {
    const nlohmann::json& value = getAny(name);
    if (value.type() == type) return value;
    throw ProtocolError(ErrorCode::BadParams, fmt::format("'{}' must be {}", name, expected));
}

const nlohmann::json& Params::getList(const char* name) const {
    return require(name, nlohmann::json::value_t::array, "a list");
}

const std::string& Params::getText(const char* name) const {
    return require(name, nlohmann::json::value_t::string, "a string").get_ref<const std::string&>();
}

std::uint64_t Params::getCount(const char* name) const {
    // JSON has one kind of number, so 10.0 and 1E1 are counts too. Past 2^53 they may have lost digits.
    if (const nlohmann::json& value = getAny(name); value.is_number() && !value.is_number_unsigned()) {
        const auto real = value.get<double>();
        if (real >= 0 && real < 0x1p53 && std::trunc(real) == real) return static_cast<std::uint64_t>(real);
    }
    return require(name, nlohmann::json::value_t::number_unsigned, "a whole number from 0").get<std::uint64_t>();
}

bool Params::isSet(const char* name) const {
    return has(name) && require(name, nlohmann::json::value_t::boolean, "true or false").get<bool>();
}

Duration Params::getTime(const char* name) const try { return readTime(getAny(name)); } catch (const Error& error) {
    throw ProtocolError(ErrorCode::BadParams, fmt::format("'{}': {}", name, error.what()));
}

Duration readTime(const nlohmann::json& json) {
    Duration time;
    assignFromJsonValue(viewFields(time), json);
    return time;
}

}  // namespace tickwork::control
