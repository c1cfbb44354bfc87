// Shares one instrument on a serial line among several TCP clients. Each line from a client is a question, and the
// instrument answers them in order.

#include <tickwork/devices.h>
#include <tickwork/tickwork.h>

#include <algorithm>
#include <deque>

namespace tw = tickwork;

/// Has a bug: it forgets the questions of a client that leaves, though the instrument will still answer them.
class Exchange : public tw::Module {
public:
    tw::Input<tw::ClientBytes> question{this, "question", &Exchange::onQuestion};
    tw::Input<std::string> answer{this, "answer", &Exchange::onAnswer};
    tw::Input<tw::Connection> left{this, "left", [this](const tw::Connection& client) { forget(client.id); }};
    tw::Output<std::string> toInstrument{this, "toInstrument"};
    tw::Output<tw::ClientBytes> toClient{this, "toClient"};

protected:
    static constexpr int nobody = -1;

    virtual void forget(int client) { std::erase(askers, client); }

    std::deque<int> askers;

private:
    void onQuestion(const tw::ClientBytes& line) {
        askers.push_back(line.client);
        toInstrument.send(line.bytes);
    }
    void onAnswer(const std::string& line) {
        if (askers.empty()) throw tw::Error("nobody has asked for the answer " + tw::toText(line));
        if (askers.front() != nobody) {
            logInfo("client {} gets {}", askers.front(), tw::toText(line));
            toClient.send({askers.front(), line});
        }
        askers.pop_front();
    }
};
TICKWORK_REGISTER_CLASS(Exchange);

/// Keeps the places of those questions in the line.
class MendedExchange : public Exchange {
    void forget(int client) override { std::ranges::replace(askers, client, nobody); }
};
TICKWORK_REGISTER_CLASS(MendedExchange);

class Gateway : public tw::Module {
    void build() override {
        auto& serial = add<tw::SerialPort>("serial");
        auto& server = add<tw::TcpServer>("server");
        auto& exchange = addByTypename<Exchange>("exchange", "Exchange");
        connect(server.out, exchange.question);
        connect(server.disconnected, exchange.left);
        connect(exchange.toInstrument, serial.in);
        connect(serial.out, exchange.answer);
        connect(exchange.toClient, server.in);
    }
};
TICKWORK_REGISTER_CLASS(Gateway);
