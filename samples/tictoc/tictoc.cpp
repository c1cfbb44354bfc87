#include <tickwork/tickwork.h>

namespace tw = tickwork;

struct Ball {
    int hits = 0;
};

class Player : public tw::Module {
public:
    tw::Input<Ball> in{this, "in", &Player::hit};
    tw::Output<Ball> out{this, "out"};

private:
    void initialize() override {
        if (serves_()) hit(Ball{});
    }
    void hit(Ball ball) {
        logInfo("hit {}", ++ball.hits);
        out.send(ball);
    }

    tw::Param<bool> serves_{this, "serves", {.defaultValue = false, .doc = "whether this player starts"}};
};

class TicToc : public tw::Module {
    void build() override {
        auto& tic = add<Player>("tic");
        auto& toc = add<Player>("toc");
        connect(tic.out, toc.in, delay_());
        connect(toc.out, tic.in, delay_());
    }

    tw::Param<tw::Duration> delay_{this, "delay", {.doc = "the ball's time of flight"}};
};
TICKWORK_REGISTER_CLASS(TicToc);
