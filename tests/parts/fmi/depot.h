#pragma once

#include <tickwork/tickwork.h>

/// Serves orders one by one, in random times.
class Packer : public tickwork::Module {
public:
    tickwork::Input<int> in{this, "in", &Packer::take};
    tickwork::Output<int> backlog{this, "backlog"};
    tickwork::Output<std::string> shipped{this, "shipped"};

private:
    void take(int orders) {
        waiting += orders;
        if (!packing.isScheduled() && waiting > 0) packing.scheduleAfter(time());
        backlog.send(waiting);
    }
    void ship() {
        shipped.send(label());
        take(-1);
    }

    tickwork::VolatileParam<tickwork::Duration> time{this, "time"};
    tickwork::Param<std::string> label{this, "label"};
    tickwork::Timer packing{this, "packing", &Packer::ship};
    int waiting = 0;
    TICKWORK_STATE(waiting)
};

/// The network that the tests export.
class Depot : public tickwork::Module {
public:
    tickwork::Input<int> orders{this, "orders"};
    tickwork::Output<int> backlog{this, "backlog", {.optional = true}};
    tickwork::Output<std::string> shipped{this, "shipped", {.optional = true}};

private:
    void build() override {
        auto& packer = add<Packer>("packer", tickwork::Assign{"time", tickwork::Expr{"parent.base + parent.extra"}},
                                   tickwork::Assign{"label", label()});
        connect(orders, packer.in);
        connect(packer.backlog, backlog);
        connect(packer.shipped, shipped);
    }

    tickwork::Param<tickwork::Duration> base{this, "base", {.isMutable = true}};
    tickwork::VolatileParam<tickwork::Duration> extra{
        this, "extra", {.defaultValue = tickwork::Expr{"exponential(1s)"}}};
    tickwork::Param<std::string> label{this, "label", {.defaultValue = "<a & \"b\">", .doc = "What a parcel says."}};
    TICKWORK_STATE()
};
