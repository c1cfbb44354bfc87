#include "http_server.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <sys/random.h>
#include <tickwork/config/error.h>

#include <array>
#include <memory>
#include <new>

#include "process.h"

namespace tickwork::view {
namespace {

constexpr std::size_t longestBody = 1 << 20;
constexpr unsigned mostConnections = 64;
constexpr unsigned idleSecondsOfConnection = 30;

/// libmicrohttpd brings GnuTLS with it, which takes milliseconds to load. So only a view loads it.
void* findHttpFunction(const char* name) {
    static void* const library = ::dlopen("libmicrohttpd.so.12", RTLD_NOW);
    void* function = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (function == nullptr) throw Error("the view needs libmicrohttpd 0.9.73 or later (the package libmicrohttpd12)");
    return function;
}
#define TICKWORK_MHD(name) reinterpret_cast<decltype(&MHD_##name)>(findHttpFunction("MHD_" #name))

std::string makeToken() {
    std::array<std::uint64_t, 2> bits{};
    os::attemptTo("draw a token", [&] { return ::getrandom(bits.data(), sizeof(bits), 0); });
    return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

/// Takes the same time wherever the two differ.
bool isSameSecret(std::string_view a, std::string_view b) {
    int difference = a.size() == b.size() ? 0 : 1;
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) difference |= a[i] ^ b[i];
    return difference == 0;
}

MHD_Result respond(MHD_Connection* connection, unsigned status, std::string_view body,
                   const char* type = "text/plain") {
    MHD_Response* response =
        TICKWORK_MHD(create_response_from_buffer)(body.size(), const_cast<char*>(body.data()), MHD_RESPMEM_MUST_COPY);
    if (response == nullptr) return MHD_NO;
    const auto addHeader = TICKWORK_MHD(add_response_header);
    addHeader(response, "Content-Type", fmt::format("{}; charset=utf-8", type).c_str());
    addHeader(response, "Cache-Control", "no-store");
    addHeader(response, "Referrer-Policy", "same-origin");
    addHeader(response, "X-Content-Type-Options", "nosniff");
    addHeader(response, "X-Frame-Options", "DENY");
    const MHD_Result result = TICKWORK_MHD(queue_response)(connection, status, response);
    TICKWORK_MHD(destroy_response)(response);
    return result;
}

}  // namespace

struct HttpServer::Callbacks {
    /// Empty if the request may be answered.
    static std::string findObjection(const HttpServer& server, MHD_Connection* connection) {
        const auto find = [connection](MHD_ValueKind kind, const char* key, std::string_view fallback) {
            const char* value = TICKWORK_MHD(lookup_connection_value)(connection, kind, key);
            return std::string{value != nullptr ? value : fallback};
        };
        const std::string host = find(MHD_HEADER_KIND, "Host", "");
        if (host != fmt::format("127.0.0.1:{}", server.port_) && host != fmt::format("localhost:{}", server.port_)) {
            return fmt::format("This view is at 127.0.0.1:{0}. A tunnel must keep the port: ssh -L {0}:127.0.0.1:{0}\n",
                               server.port_);
        }
        if (find(MHD_HEADER_KIND, "Origin", "http://" + host) != "http://" + host) return "Another site may not ask.\n";
        if (isSameSecret(find(MHD_GET_ARGUMENT_KIND, "token", ""), server.token_)) return {};
        return "The token is missing or wrong. Open the address that the program has printed.\n";
    }

    /// Called with the headers, then with each piece of the body, and then once more. `state` holds the body so far.
    static MHD_Result take(void* self, MHD_Connection* connection, const char* url, const char* method,
                           const char* /*version*/, const char* piece, std::size_t* size, void** state) noexcept {
        const HttpServer& server = *static_cast<HttpServer*>(self);
        if (*state == nullptr) {
            const std::string objection = findObjection(server, connection);
            if (!objection.empty()) return respond(connection, MHD_HTTP_FORBIDDEN, objection);
            *state = new (std::nothrow) std::string;
            return *state != nullptr ? MHD_YES : MHD_NO;
        }
        std::string& body = *static_cast<std::string*>(*state);
        if (*size > 0) return body.append(piece, std::exchange(*size, 0)).size() <= longestBody ? MHD_YES : MHD_NO;
        const std::string request = fmt::format("{} {}", method, url);
        if (request == "GET /") return respond(connection, MHD_HTTP_OK, server.page_, "text/html");
        if (request == "POST /") return respond(connection, MHD_HTTP_OK, server.handler_(body), "application/json");
        return respond(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
    }

    static void forget(void* /*self*/, MHD_Connection* /*connection*/, void** state,
                       MHD_RequestTerminationCode /*why*/) {
        delete static_cast<std::string*>(std::exchange(*state, nullptr));
    }
};

HttpServer::HttpServer(std::uint16_t port, std::string page) : page_(std::move(page)), token_(makeToken()) {
    sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    daemon_ = TICKWORK_MHD(start_daemon)(MHD_USE_EPOLL, port, nullptr, nullptr, &Callbacks::take, this,  //
                                         MHD_OPTION_SOCK_ADDR, &address,                                 //
                                         MHD_OPTION_NOTIFY_COMPLETED, &Callbacks::forget, nullptr,       //
                                         MHD_OPTION_CONNECTION_LIMIT, mostConnections,                   //
                                         MHD_OPTION_CONNECTION_TIMEOUT, idleSecondsOfConnection, MHD_OPTION_END);
    if (daemon_ == nullptr) os::failTo(fmt::format("listen on 127.0.0.1:{}", port), errno);
    port_ = TICKWORK_MHD(get_daemon_info)(daemon_, MHD_DAEMON_INFO_BIND_PORT)->port;
}

HttpServer::~HttpServer() { TICKWORK_MHD(stop_daemon)(daemon_); }

std::string HttpServer::getUrl() const { return fmt::format("http://127.0.0.1:{}/?token={}", port_, token_); }

void HttpServer::serve(std::chrono::milliseconds timeout, Handler handler) {
    handler_ = std::move(handler);
    TICKWORK_MHD(run_wait)(daemon_, static_cast<std::int32_t>(timeout.count()));
}

}  // namespace tickwork::view
