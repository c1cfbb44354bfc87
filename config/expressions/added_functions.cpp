#include "expressions/added_functions.h"

#include <tickwork/config/input_cache.h>

#include <array>
#include <atomic>
#include <mutex>

namespace tickwork {
namespace {

struct FunctionRegistry {
    std::mutex mutex;
    std::vector<const IniFunctionSpec*> specs;
};

FunctionRegistry& functionRegistry() {
    static FunctionRegistry registry;
    return registry;
}

/// The result lives as long as the context's cache.
const PreparedCall& prepareOnce(const IniFunctionSpec& function, ini::Arguments values, ExpressionContext& context) {
    std::string key{function.name};
    key.append(1, '\0').append(context.getIniFile());
    for (const Value& value : values) key.append(1, '\0').append(value.str());
    return *context.getInputCache().get<PreparedCall>(key, [&] { return function.prepare(values, context); });
}

/// A call with constant arguments. Simulations and threads share an expression, so it cannot keep what was prepared.
/// Each thread remembers that instead, which spares a draw the cache's lock and search.
class ConstantCall {
public:
    ConstantCall(const IniFunctionSpec& function, std::vector<Value> values)
        : function_(function), values_(std::move(values)) {}

    Value operator()(ExpressionContext& context) const {
        // Neither number is ever used again, so what a finished simulation left here is never followed.
        struct Memo {
            std::uint64_t callId;
            std::uint64_t cacheId;
            const PreparedCall* prepared;
        };
        thread_local std::array<Memo, 256> memos{};
        Memo& memo = memos[id_ % memos.size()];
        const std::uint64_t cacheId = context.getInputCache().getId();
        if (memo.callId != id_ || memo.cacheId != cacheId) [[unlikely]] {
            memo = {id_, cacheId, &prepareOnce(function_, values_, context)};
        }
        return (*memo.prepared)(context);
    }

private:
    static inline std::atomic<std::uint64_t> count = 0;

    IniFunctionSpec function_;
    std::vector<Value> values_;
    std::uint64_t id_ = ++count;
};

}  // namespace

IniFunction::IniFunction(IniFunctionSpec spec) : spec_(spec) {
    const std::lock_guard lock{functionRegistry().mutex};
    functionRegistry().specs.push_back(&spec_);
}

IniFunction::~IniFunction() {
    const std::lock_guard lock{functionRegistry().mutex};
    std::erase(functionRegistry().specs, &spec_);
}

std::vector<IniFunctionSpec> ini::addedFunctions() {
    const std::lock_guard lock{functionRegistry().mutex};
    std::vector<IniFunctionSpec> functions;
    for (const IniFunctionSpec* spec : functionRegistry().specs) functions.push_back(*spec);
    return functions;
}

ini::Node ini::makeAddedCall(const IniFunctionSpec& function, std::vector<Node> arguments) {
    if (auto values = constantValues(arguments)) return makeNode(ConstantCall{function, std::move(*values)});
    const auto call = [function](Arguments values, ExpressionContext& context) {
        return prepareOnce(function, values, context)(context);
    };
    return makeContextCall(call, std::move(arguments));
}

}  // namespace tickwork
