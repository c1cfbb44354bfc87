#include "expressions/added_functions.h"

#include "text.h"

#include <tickwork/config/input_cache.h>

#include <algorithm>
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

/// No two calls in the expressions of a process get the same.
std::uint64_t takeCallId() {
    static std::atomic<std::uint64_t> count = 0;
    return ++count;
}

std::string appendArguments(std::string key, ini::Arguments values) {
    for (const Value& value : values) {
        const bool isString = value.type() == Value::Type::String;
        const std::string text = isString ? value.toString() : value.str();
        key.append(1, isString ? '"' : ' ').append(std::to_string(text.size())).append(1, ' ').append(text);
    }
    return key;
}

/// Serves the `prepare` of a function that the runs of a study share.
class SharedContext final : public ExpressionContext {
public:
    SharedContext(InputCache& cache, std::string_view iniFile) : cache_(cache), iniFile_(iniFile) {}

    std::string_view getIniFile() override { return iniFile_; }
    InputCache& getInputCache() override { return cache_; }

private:
    InputCache& cache_;
    std::string_view iniFile_;
};

/// The key has the ini file, a zero byte, the function's name, a blank, and the arguments as a list without brackets.
PreparedCall prepareShared(InputCache& cache, const std::string& key) {
    std::string_view rest = key;
    SharedContext context{cache, ini::takeWhile(rest, [](char c) { return c != '\0'; })};
    const std::string_view name = rest.substr(1, rest.find(' ') - 1);
    std::vector<Value> values;
    rest.remove_prefix(name.size() + 2);
    for (const std::string_view text : Expression::splitList(rest)) {
        if (!text.empty()) values.push_back(Expression::parse(text).evaluate());
    }
    const std::vector<IniFunctionSpec> functions = ini::addedFunctions();
    return std::ranges::find(functions, name, &IniFunctionSpec::name)->prepare(values, context);
}

/// The result lives as long as the context's cache.
const PreparedCall& prepareOnce(const IniFunctionSpec& function, ini::Arguments values, ExpressionContext& context) {
    if (function.isSharedByRuns) {
        // The same relative path leads to other files once the working folder has changed.
        const std::string_view iniFile = context.getIniFile();
        std::string key = resolveInputPath({}, iniFile.empty() ? "-" : iniFile) + '\0';
        key.append(function.name) += ' ';
        for (const Value& value : values) key.append(value.str()) += ',';
        return *context.getInputCache().getShared<PreparedCall, prepareShared>(key);
    }
    const std::string key = appendArguments(fmt::format("{}({})", function.name, context.getIniFile()), values);
    return *context.getInputCache().get<PreparedCall>(key, [&] { return function.prepare(values, context); });
}

}  // namespace

/// A call with constant arguments. Simulations and threads share an expression, so it cannot keep what was prepared.
/// Each thread remembers that instead, which spares a draw the cache's lock and search.
class ini::ConstantCall {
public:
    ConstantCall(const IniFunctionSpec& function, std::vector<Value> values)
        : function_(function), values_(std::move(values)) {}

    const PreparedCall& prepare(ExpressionContext& context) const {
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
        return *memo.prepared;
    }

private:
    IniFunctionSpec function_;
    std::vector<Value> values_;
    std::uint64_t id_ = takeCallId();
};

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

ini::Node ini::makeAddedCall(const IniFunctionSpec& function, std::vector<Node> arguments, ConstantCalls& calls) {
    if (auto values = constantValues(arguments)) {
        const auto call = std::make_shared<const ConstantCall>(function, std::move(*values));
        calls.push_back(call);
        return makeNode([call](ExpressionContext& context) { return call->prepare(context)(context); });
    }
    // The call's own key stands for its ini file, which is slow to find.
    const auto call = [function, key = std::to_string(takeCallId())](Arguments values, ExpressionContext& context) {
        const auto prepare = [&] { return &prepareOnce(function, values, context); };
        return (**context.getInputCache().get<const PreparedCall*>(appendArguments(key, values), prepare))(context);
    };
    return makeContextCall(call, std::move(arguments));
}

void ini::prepareCalls(const ConstantCalls& calls, ExpressionContext& context) {
    for (const auto& each : calls) {
        if (const auto call = each.lock()) call->prepare(context);
    }
}

}  // namespace tickwork
