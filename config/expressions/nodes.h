#pragma once

#include <tickwork/config/expression.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// The tree of a compiled expression. Each `make` function folds what is constant. A constant part that fails stays
/// in the tree, since a condition may never reach it.
namespace tickwork::ini {

struct Node {
    std::unique_ptr<const detail::ExpressionNode> operation;
    std::size_t height = 1;
    /// Why the value cannot be an operand or an argument, if it cannot.
    std::string whyNoOperand = {};

    const Value* constant() const { return operation->constant(); }
    Value evaluate(ExpressionContext& context) const { return operation->evaluate(context); }
};

class ConstantCall;
/// The calls of added functions that can be prepared ahead. One in a branch that was folded away has expired.
using ConstantCalls = std::vector<std::weak_ptr<const ConstantCall>>;

using Arguments = std::span<const Value>;
using ContextFunction = std::function<Value(Arguments, ExpressionContext&)>;

Node makeConstant(Value value);
Node makeUnary(Value (*apply)(const Value&), Node operand);
Node makeBinary(Value (*apply)(const Value&, const Value&), Node left, Node right);
/// Evaluates only the branch that it takes.
Node makeConditional(Node condition, Node whenTrue, Node whenFalse);
Node makePureCall(Value (*apply)(Arguments), std::vector<Node> arguments);
Node makeContextCall(ContextFunction apply, std::vector<Node> arguments);

/// A node that evaluates by calling `function(context)`, which is inlined into it.
template <class Function>
Node makeNode(Function function, std::size_t height = 1) {
    class Operation final : public detail::ExpressionNode {
    public:
        explicit Operation(Function&& body) : body_(std::move(body)) {}
        Value evaluate(ExpressionContext& context) const override { return body_(context); }

    private:
        Function body_;
    };
    return {std::make_unique<Operation>(std::move(function)), height};
}

/// The values of the nodes if all are constant.
std::optional<std::vector<Value>> constantValues(const std::vector<Node>& nodes);

[[noreturn]] void throwTooDeep();

}  // namespace tickwork::ini
