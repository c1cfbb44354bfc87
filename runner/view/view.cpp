#include "view.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "http_server.h"
#include "interruption.h"
#include "layout.h"
#include "request.h"
#include "timeline.h"
#include "view_page.h"

namespace tickwork::view {
namespace {

constexpr std::chrono::milliseconds updateInterval{50};
constexpr std::size_t mostCallsInRequest = 64;

/// The page may look at the run and give it input, but it cannot name a file.
Json answerCall(Timeline& timeline, const std::string& method, const Json& params) {
    constexpr std::array lookingMethods{"about", "scene", "inspect", "numbers", "search", "journal"};
    if (std::ranges::count(lookingMethods, method) > 0) return timeline.look(method, params);
    if (method == "history") return timeline.readHistory(params);
    if (method == "graph") {
        Json graph = timeline.look(method, params);
        addLayout(graph);
        return graph;
    }
    if (method == "go") {
        timeline.go(params);
    } else if (method == "pause") {
        timeline.pause();
    } else if (method == "present") {
        timeline.showPresent();
    } else if (method == "follow") {
        timeline.follow(params.value("filter", ""));
    } else if (method == "inject") {
        // The message comes as text, because JavaScript would round its large integers.
        const std::string text = params.value("json", "");
        if (control::isNestedTooDeep(text)) throw Error("the message is nested too deep");
        timeline.sendInput(method, {{"path", params.at("path")}, {"value", Json(parseJson(text))}});
    } else if (method == "set_param") {
        timeline.sendInput(method, params);
    } else if (method == "finish") {
        timeline.finish();
    } else if (method != "timeline") {
        throw Error(fmt::format("the view has no method '{:.60}'", method));
    }
    timeline.update();
    return timeline.describe();
}

/// Takes a list of `[method, params]`, and gives a list of `{result}` or `{error}`.
std::string answerRequest(Timeline& timeline, std::string_view body) {
    const Json calls = control::isNestedTooDeep(body) ? Json{} : Json::parse(body, nullptr, false);
    if (!calls.is_array() || calls.size() > mostCallsInRequest) return R"([{"error":"expected a list of calls"}])";
    Json replies = Json::array();
    for (const Json& call : calls) {
        try {
            replies.push_back({{"result", answerCall(timeline, call.at(0).get<std::string>(), call.at(1))}});
        } catch (const std::exception& error) {
            replies.push_back({{"error", error.what()}});
        }
    }
    return control::dump(replies);
}

detail::ExitStatus servePage(HttpServer& server, Timeline& timeline) {
    detail::printText(fmt::format("View: {}\n", server.getUrl()));
    os::flushOutput();
    while (!detail::isInterrupted()) {
        server.serve(updateInterval, [&timeline](std::string_view body) { return answerRequest(timeline, body); });
        try {
            timeline.update();
        } catch (const Error&) {
            if (!detail::isInterrupted()) throw;
        }
    }
    return timeline.close();
}

}  // namespace

detail::ExitStatus viewRun(const ConfigLoader& loadConfig, const RunLoader& loadRun, std::uint16_t port) {
    // First, so that no run is started if the port is taken.
    HttpServer server{port, renderPageStart() + renderPageEnd()};
    Repeats repeats{loadConfig};
    if (!listSequentialEntries(loadConfig({})).empty()) {
        detail::printAside("The view does a parallel run sequentially, which gives the same events and results.\n");
    }
    control::SocketPair sockets = control::makeSocketPair();
    std::vector<CommandLineEntry> entries = repeats.getLiveEntries();
    entries.push_back({"control-descriptor", std::to_string(sockets.second.getDescriptor())});
    const std::function<detail::ExitStatus()> run = loadRun(entries);
    // With exit(), the model's static objects are destroyed as in any other run.
    auto live = std::make_unique<RunClient>(std::move(sockets), [&run] { std::exit(static_cast<int>(run())); });
    // Only now, so that the live run does not share the flag.
    detail::catchInterruptions();
    Timeline timeline{std::move(live), &repeats};
    // A run that cannot start has said why.
    return timeline.begin() ? servePage(server, timeline) : timeline.close();
}

detail::ExitStatus viewAttachedRun(const std::string& socketPath, std::uint16_t port) {
    HttpServer server{port, renderPageStart() + renderPageEnd()};
    detail::catchInterruptions();
    Timeline timeline{std::make_unique<RunClient>(socketPath), nullptr};
    if (!timeline.begin()) throw Error(fmt::format("the run at '{}' has ended", socketPath));
    return servePage(server, timeline);
}

}  // namespace tickwork::view
