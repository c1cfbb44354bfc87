#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

struct MHD_Daemon;

namespace tickwork::view {

/// Serves one page and the calls that it makes, on loopback and on the caller's thread. It answers only requests that
/// have its random token, and whose Host and Origin are its own, so that no other site in the browser can use it.
class HttpServer {
public:
    /// Gives the reply to the body of a POST. Both are JSON.
    using Handler = std::function<std::string(std::string_view body)>;

    /// Port 0 takes a free one.
    HttpServer(std::uint16_t port, std::string page);
    HttpServer(const HttpServer&) = delete;
    HttpServer& operator=(const HttpServer&) = delete;
    ~HttpServer();

    /// With the token.
    std::string getUrl() const;
    /// Answers the requests that are there, or that come within this time. It never waits for a browser.
    void serve(std::chrono::milliseconds timeout, Handler handler);

private:
    struct Callbacks;

    std::string page_;
    Handler handler_;
    std::string token_;
    std::uint16_t port_ = 0;
    MHD_Daemon* daemon_ = nullptr;
};

}  // namespace tickwork::view
