#include <tickwork/config/expression.h>

#include "expressions/added_functions.h"
#include "expressions/parser.h"
#include "text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tickwork {

Value ExpressionContext::readParameter(std::span<const std::string> path) {
    ini::fail("the name '{}' is not available here; a string needs quotes",
              ini::excerpt(fmt::to_string(fmt::join(path, "."))));
}

std::int64_t ExpressionContext::getIndex(int /*ancestor*/) { ini::fail("index is not available here"); }

std::string ExpressionContext::getFullPath() { ini::fail("fullPath() is not available here"); }

std::string ExpressionContext::getFullName() { ini::fail("fullName() is not available here"); }

Picoseconds ExpressionContext::getSimTimePicoseconds() { ini::fail("simTime() is not available here"); }

double ExpressionContext::draw(Distribution /*distribution*/, std::span<const double> /*arguments*/,
                               int /*generator*/) {
    ini::fail("random values are not available here");
}

std::int64_t ExpressionContext::drawInteger(std::int64_t /*low*/, std::int64_t /*high*/, int /*generator*/) {
    ini::fail("random values are not available here");
}

InputCache& ExpressionContext::getInputCache() { ini::fail("this function is available only to a module's parameter"); }

const Config& ExpressionContext::getConfig() { ini::fail("a date is not available here; write a time such as 36h"); }

struct Expression::Compiled {
    std::string text;
    ini::ParsedExpression parsed;
};

Expression::Expression(std::shared_ptr<const Compiled> compiled)
    : compiled_(std::move(compiled)), root_(compiled_->parsed.root.operation.get()) {}

Expression Expression::parse(std::string_view text) {
    return Expression{std::make_shared<const Compiled>(
        Compiled{std::string{text}, ini::parseExpression(text, ini::Dialect::Parameter)})};
}

std::vector<std::string_view> Expression::splitList(std::string_view text) {
    std::vector<std::string_view> items;
    for (;; text.remove_prefix(items.back().size() + 1)) {
        if (items.emplace_back(text.substr(0, ini::findOutsideBrackets(text, ","))).size() == text.size()) return items;
    }
}

const std::string& Expression::text() const { return compiled_->text; }

void Expression::prepare(ExpressionContext& context) const { ini::prepareCalls(compiled_->parsed.calls, context); }

Value Expression::evaluate() const {
    ExpressionContext none;
    return evaluate(none);
}

}  // namespace tickwork
