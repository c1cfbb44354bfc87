#include "expressions/nodes.h"

#include "ini_limits.h"
#include "text.h"

#include <algorithm>
#include <array>

namespace tickwork::ini {
namespace {

class ConstantNode final : public detail::ExpressionNode {
public:
    explicit ConstantNode(Value value) : value_(std::move(value)) {}
    Value evaluate(ExpressionContext& /*context*/) const override { return value_; }
    const Value* constant() const override { return &value_; }

private:
    Value value_;
};

std::size_t heightAbove(std::size_t tallestChild) {
    if (tallestChild >= limits::expressionDepth) throwTooDeep();
    return tallestChild + 1;
}

Node foldIf(bool isConstant, Node node) {
    if (!isConstant) return node;
    try {
        ExpressionContext none;
        return makeConstant(node.evaluate(none));
    } catch (const Error&) {
        return node;
    }
}

void requireOperand(const Node& node) {
    if (!node.whyNoOperand.empty()) fail("{}", node.whyNoOperand);
}

bool isConstantNode(const Node& node) { return node.constant() != nullptr; }

}  // namespace

void throwTooDeep() { fail("the expression is nested deeper than the limit of {} levels", limits::expressionDepth); }

Node makeConstant(Value value) { return {std::make_unique<ConstantNode>(std::move(value))}; }

Node makeUnary(Value (*apply)(const Value&), Node operand) {
    requireOperand(operand);
    const bool isConstant = isConstantNode(operand);
    const std::size_t height = heightAbove(operand.height);
    auto body = [apply, a = std::move(operand)](ExpressionContext& context) { return apply(a.evaluate(context)); };
    return foldIf(isConstant, makeNode(std::move(body), height));
}

Node makeBinary(Value (*apply)(const Value&, const Value&), Node left, Node right) {
    requireOperand(left);
    requireOperand(right);
    const bool isConstant = isConstantNode(left) && isConstantNode(right);
    const std::size_t height = heightAbove(std::max(left.height, right.height));
    auto body = [apply, a = std::move(left), b = std::move(right)](ExpressionContext& context) {
        const Value first = a.evaluate(context);  // Random draws happen from left to right.
        return apply(first, b.evaluate(context));
    };
    return foldIf(isConstant, makeNode(std::move(body), height));
}

Node makeConditional(Node condition, Node whenTrue, Node whenFalse) {
    if (const Value* known = condition.constant(); known != nullptr && known->type() == Value::Type::Bool) {
        return known->toBool() ? std::move(whenTrue) : std::move(whenFalse);
    }
    const std::size_t height = heightAbove(std::max({condition.height, whenTrue.height, whenFalse.height}));
    std::string whyNoOperand = std::max(whenTrue.whyNoOperand, whenFalse.whyNoOperand);
    auto body = [test = std::move(condition), a = std::move(whenTrue), b = std::move(whenFalse)](
                    ExpressionContext& context) { return (test.evaluate(context).toBool() ? a : b).evaluate(context); };
    return {makeNode(std::move(body)).operation, height, std::move(whyNoOperand)};
}

Node makePureCall(Value (*apply)(Arguments), std::vector<Node> arguments) {
    const bool isConstant = std::all_of(arguments.begin(), arguments.end(), isConstantNode);
    const auto call = [apply](Arguments values, ExpressionContext& /*context*/) { return apply(values); };
    return foldIf(isConstant, makeContextCall(call, std::move(arguments)));
}

Node makeContextCall(ContextFunction apply, std::vector<Node> arguments) {
    std::ranges::for_each(arguments, requireOperand);
    std::size_t tallest = 0;
    for (const Node& argument : arguments) tallest = std::max(tallest, argument.height);
    auto body = [call = std::move(apply), nodes = std::move(arguments)](ExpressionContext& context) {
        std::array<Value, 4> few;
        std::vector<Value> many(nodes.size() > few.size() ? nodes.size() : 0);
        const std::span<Value> values{many.empty() ? few.data() : many.data(), nodes.size()};
        for (std::size_t i = 0; i < nodes.size(); ++i) values[i] = nodes[i].evaluate(context);
        return call(values, context);
    };
    return makeNode(std::move(body), heightAbove(tallest));
}

std::optional<std::vector<Value>> constantValues(const std::vector<Node>& nodes) {
    if (!std::all_of(nodes.begin(), nodes.end(), isConstantNode)) return std::nullopt;
    std::vector<Value> values;
    values.reserve(nodes.size());
    for (const Node& node : nodes) values.push_back(*node.constant());
    return values;
}

}  // namespace tickwork::ini
