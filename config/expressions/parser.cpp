#include "expressions/parser.h"

#include "expressions/functions.h"
#include "expressions/literals.h"
#include "expressions/operators.h"
#include "ini_limits.h"
#include "text.h"

#include <tickwork/config/config.h>
#include <tickwork/config/dates.h>

#include <algorithm>

namespace tickwork::ini {
namespace {

Value requireBool(const Value& value) { return Value{value.toBool()}; }
Value logicalNot(const Value& value) { return Value{!value.toBool()}; }

Node combine(const BinaryOperator& operation, Node left, Node right) {
    if (operation.apply != nullptr) return makeBinary(operation.apply, std::move(left), std::move(right));
    Node second = makeUnary(requireBool, std::move(right));
    if (operation.symbol == "&&")
        return makeConditional(std::move(left), std::move(second), makeConstant(Value{false}));
    return makeConditional(std::move(left), makeConstant(Value{true}), std::move(second));
}

/// `indexed` says which parts of the path the subscripts belong to.
Node makeReference(std::vector<std::string> path, std::vector<std::size_t> indexed, std::vector<Node> subscripts) {
    if (!subscripts.empty()) {
        auto read = [names = std::move(path), parts = std::move(indexed)](Arguments values,
                                                                          ExpressionContext& context) {
            std::vector<std::string> resolved = names;
            for (std::size_t i = 0; i < parts.size(); ++i)
                resolved[parts[i]] += fmt::format("[{}]", values[i].toInteger());
            return context.readParameter(resolved);
        };
        return makeContextCall(std::move(read), std::move(subscripts));
    }
    const auto ancestors = std::count(path.begin(), path.end(), "parent");
    if (path.back() == "index" && ancestors + (path.front() == "this" ? 2 : 1) == std::ssize(path)) {
        return makeNode(
            [ancestors](ExpressionContext& context) { return Value{context.getIndex(static_cast<int>(ancestors))}; });
    }
    return makeNode([names = std::move(path)](ExpressionContext& context) { return context.readParameter(names); });
}

/// Recursive descent, with precedence climbing for the binary operators.
class ExpressionParser {
public:
    ExpressionParser(std::string_view text, Dialect dialect) : rest_(text), dialect_(dialect) {}

    ParsedExpression parseAll() {
        Node root = parseConditional();
        if (!trimLeft(rest_).empty()) throwUnexpected("an operator");
        return {std::move(root), std::move(calls_)};
    }

private:
    Node deeper(const auto& parse) {
        if (++depth_ > limits::expressionDepth) throwTooDeep();
        Node node = parse();
        --depth_;
        return node;
    }

    Node parseNested() {
        return deeper([this] { return parseConditional(); });
    }

    Node parseConditional() {
        Node condition = parseBinary(1);
        if (!accept("?")) return condition;
        Node whenTrue = parseNested();
        expect(":");
        return makeConditional(std::move(condition), std::move(whenTrue), parseNested());
    }

    Node parseBinary(int weakest) {
        Node left = parseUnary();
        while (true) {
            rest_ = trimLeft(rest_);
            const BinaryOperator* operation = findBinaryOperator(rest_);
            if (operation == nullptr || operation->precedence < weakest) return left;
            if (operation->symbol == "=" && dialect_ != Dialect::Study) throwUnexpected("an operator such as ==");
            rest_.remove_prefix(operation->symbol.size());
            const int next = operation->precedence + (operation->symbol == "^" ? 0 : 1);
            Node right = deeper([&] { return parseBinary(next); });
            left = combine(*operation, std::move(left), std::move(right));
        }
    }

    Node parseUnary() {
        const auto operand = [this] { return parseUnary(); };
        if (accept("-")) {
            // A sign belongs to its number, so `${x}^2` is right for a negative x.
            const std::string_view start = trimLeft(rest_);
            const bool isSign = !start.empty() && (isDigit(start.front()) || start.front() == '.');
            Node value = makeUnary(negate, deeper(operand));
            if (!isSign && trimLeft(rest_).starts_with('^')) fail("-a^b may be -(a^b) or (-a)^b; write one of these");
            return value;
        }
        if (accept("!")) return makeUnary(logicalNot, deeper(operand));
        if (accept("~")) return makeUnary(complement, deeper(operand));
        Node value = parsePrimary();
        while (accept("[")) value = makeBinary(elementOf, std::move(value), parseSubscript());
        return value;
    }

    Node parseSubscript() {
        Node index = parseNested();
        expect("]");
        return index;
    }

    /// A comma may follow the last item, which suits a list with one on each line.
    Node parseList() {
        std::vector<Node> items;
        while (!accept("]")) {
            items.push_back(parseNested());
            if (!accept(",") && !rest_.starts_with(']')) throwUnexpected("',' or ']'");
        }
        return makePureCall(
            [](Arguments values) {
                return Value::fromList({values.begin(), values.end()});
            },
            std::move(items));
    }

    Node parsePrimary() {
        if (accept("(")) {
            Node inner = parseNested();
            expect(")");
            return inner;
        }
        if (const std::optional<Picoseconds> date = takeDate(rest_)) {
            return makeNode([date](ExpressionContext& context) {
                return Value::fromPicoseconds(*date - context.getConfig().requireStartDate());
            });
        }
        if (startsWithNumber(rest_)) return makeConstant(takeQuantity(rest_));
        if (rest_.starts_with('"') || rest_.starts_with('\'')) return makeConstant(Value{takeString(rest_)});
        if (accept("[")) return parseList();
        if (rest_.starts_with('{')) throwUnsupported("an object");

        const std::string_view name = takeName("a value");
        if (name == "true" || name == "false") return makeConstant(Value{name == "true"});
        return accept("(") ? parseCall(name) : parseReference(name);
    }

    Node parseCall(std::string_view name) {
        if (name == "xml" || name == "xmldoc" || name == "expr") throwUnsupported(std::string{name} + "()");
        if (dialect_ == Dialect::Study && !isMathFunction(name)) {
            fail("{}() is not available here; only math functions such as sqrt(), fabs() and floor() are",
                 excerpt(name));
        }
        std::vector<Node> arguments;
        if (!accept(")")) {
            do {
                arguments.push_back(parseNested());
            } while (accept(","));
            expect(")");
        }
        return makeCall(name, std::move(arguments), calls_);
    }

    Node parseReference(std::string_view first) {
        if (dialect_ == Dialect::Study) {
            fail(R"('{0}' has no value here; write ${0} for a variable or "{0}" for a string)", excerpt(first));
        }
        std::vector<std::string> path{std::string{first}};
        std::vector<std::size_t> indexed;
        std::vector<Node> subscripts;
        while (true) {
            if (accept("[")) {
                Node index = parseSubscript();
                if (!accept(".")) {
                    Node list = makeReference(std::move(path), std::move(indexed), std::move(subscripts));
                    return makeBinary(elementOf, std::move(list), std::move(index));
                }
                indexed.push_back(path.size() - 1);
                subscripts.push_back(std::move(index));
            } else if (!accept(".")) {
                return makeReference(std::move(path), std::move(indexed), std::move(subscripts));
            }
            path.emplace_back(takeName("a name"));
        }
    }

    std::string_view takeName(std::string_view expected) {
        rest_ = trimLeft(rest_);
        if (rest_.empty() || !isNameStart(rest_.front())) throwUnexpected(expected);
        return takeWhile(rest_, isNamePart);
    }

    bool accept(std::string_view symbol) {
        rest_ = trimLeft(rest_);
        return takePrefix(rest_, symbol);
    }

    void expect(std::string_view symbol) {
        if (!accept(symbol)) throwUnexpected(fmt::format("'{}'", symbol));
    }

    [[noreturn]] static void throwUnsupported(std::string_view what) {
        fail("{} is not supported as a value; a value is a bool, a number, a string or a list", what);
    }

    [[noreturn]] void throwUnexpected(std::string_view expected) const {
        const std::string_view found = trimLeft(rest_);
        if (found.empty()) fail("syntax error: expected {} at the end", expected);
        fail("syntax error: expected {} at '{}'{}", expected, excerpt(found), adviceFor(found));
    }

    static std::string adviceFor(std::string_view found) {
        if (!isAscii(found.front())) {
            const std::string lookalike = describeLookalike(found.substr(0, 3));
            return "; " + (lookalike.empty() ? "a character outside ASCII can only stand in a string in plain quotes"
                                             : lookalike);
        }
        switch (found.front()) {
            case ';':
            case '/':
                return "; a comment after a value starts with #";
            case ',':
                return "; decimals follow a dot, a list goes in [...], and values to try go in ${...}";
            case '\\':
                return "; a backslash joins lines only if nothing follows it, not even a space";
            case '$':
                return "; a variable is written ${name}";
            default:
                return {};
        }
    }

    std::string_view rest_;
    Dialect dialect_;
    std::size_t depth_ = 0;
    ConstantCalls calls_;
};

}  // namespace

ParsedExpression parseExpression(std::string_view text, Dialect dialect) {
    return ExpressionParser{text, dialect}.parseAll();
}

Value evaluateInStudy(std::string_view text) {
    ExpressionContext none;
    return parseExpression(text, Dialect::Study).root.evaluate(none);
}

}  // namespace tickwork::ini
