#pragma once

#include <tickwork/detail/handler.h>
#include <tickwork/detail/kernel_partition.h>
#include <tickwork/detail/source_port.h>
#include <tickwork/embedding/mailbox.h>
#include <tickwork/model/module.h>
#include <tickwork/model/port.h>

#include <vector>

namespace tickwork {

template <class Argument, class Reply>
class Requestor;

/// Names a query for a SchedulerHandle.
template <class Argument, class Reply>
struct QueryId : PortId {
    using Carries = Reply(detail::Message<Argument>);
};

namespace detail {

/// A query from outside. A recording keeps the argument alone: in a replay nobody waits for the reply.
template <class Argument, class Reply>
struct Question {
    using WrapperType = Question;
    Argument content;
    MailboxWriter<Reply> reply;
};

/// Exists while a query's handler runs, so that an error names the query's module. If queries nest until the stack
/// would overflow, it throws an error that names their cycle.
class QueryScope {
public:
    explicit QueryScope(const Port& query)
        : query_(query),
          partition_(partitionOf(*query.getOwner())),
          outer_(partition_.getInnermostAnswer()),
          asker_(partition_.getCurrentModule()),
          depth_(outer_ != nullptr ? outer_->depth_ + 1 : 1) {
        if (depth_ > shallow) [[unlikely]] {
            requireStack();
        }
        partition_.noteChange();
        partition_.setInnermostAnswer(this);
        partition_.setCurrentModule(query.getOwner());
    }
    QueryScope(const QueryScope&) = delete;
    QueryScope& operator=(const QueryScope&) = delete;
    ~QueryScope() { partition_.setInnermostAnswer(outer_); }

    /// Makes the asking module the current one again, once the handler has returned.
    void returnToAsker() const { partition_.setCurrentModule(asker_); }

private:
    static constexpr int shallow = 4;

    void requireStack() const;

    const Port& query_;
    KernelPartition& partition_;
    const QueryScope* outer_;
    Module* asker_;
    int depth_;
};

/// Gives a text such as "int(Job)".
std::string nameOfSignature(const std::type_info& argument, const std::type_info& reply);

template <class Function, class Owner, class Reply, class... Arguments>
concept ReplierFor = std::is_invocable_r_v<Reply, Function, Owner&, Arguments...> ||
    std::is_invocable_r_v<Reply, const Function&, Arguments...>;

}  // namespace detail

/// A query whose types are not known, as `Simulation::find<AnyQuery>(path)` gives it.
class AnyQuery : public Port {
public:
    /// Gives the reply once it is there.
    using ReplyPoll = std::function<std::optional<AnyMessage>()>;

    virtual const MessageType& getReplyType() const = 0;
    /// Call this before delivering a question, which is a message of getMessageType() with the fields of the argument.
    virtual ReplyPoll expectReply(MessageView question) const = 0;

protected:
    using Port::Port;
};

/// Answers questions, at once and within the event of whoever asks.
template <class Argument, class Reply>
class Query final : public AnyQuery {
    static_assert(!std::is_void_v<Reply>, "a query has a reply; use an Input for a message without one");
    using Message = detail::Message<Argument>;
    using Question = detail::Question<Message, Reply>;

public:
    using Carries = Reply(Message);

    template <class Owner, class Function>
    Query(Owner* owner, std::string_view name, Function handler)
        : AnyQuery(owner, name, MemberKind::Query, -1), handler_(handler), call_(callAs<Owner, Function>) {}
    /// Without a handler, the query of a compound module: it passes questions on to what it is connected to.
    Query(Module* owner, std::string_view name) : AnyQuery(owner, name, MemberKind::Query, -1) {}

    QueryId<Argument, Reply> id() const { return {getPortId()}; }
    operator QueryId<Argument, Reply>() const { return id(); }  // NOLINT(google-explicit-constructor)
    bool hasHandler() const override { return call_ != nullptr; }
    const MessageType& getMessageType() const override { return detail::messageType<Question>; }
    std::string getTypeName() const override { return detail::nameOfSignature(typeid(Message), typeid(Reply)); }
    const MessageType& getReplyType() const override { return detail::messageType<Reply>; }
    ReplyPoll expectReply(MessageView question) const override {
        const Reader<Reply> reader;
        auto* writer = &static_cast<Question*>(question.data)->reply;
        std::destroy_at(writer);
        std::construct_at(writer, reader);
        return [reader]() -> std::optional<AnyMessage> {
            if (std::optional<Reply> reply = reader.tryRead()) return AnyMessage::of(std::move(*reply));
            return std::nullopt;
        };
    }

private:
    friend class Requestor<Argument, Reply>;

    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
    Reply answer(Message argument) {
        const detail::QueryScope scope{*this};
        Reply reply = call_(*this, std::move(argument));
        scope.returnToAsker();
        return reply;
    }
    void receive(void* message) override {
        auto& question = *static_cast<Question*>(message);
        Query& replier = hasHandler() ? *this : static_cast<Query&>(*getUsableRoutes().front().target);
        question.reply.write(replier.answer(std::move(question.content)));
    }

    template <class Owner, class Function>
    static Reply callAs(Query& query, [[maybe_unused]] Message&& argument) {
        if constexpr (std::is_void_v<Argument> && detail::ReplierFor<Function, Owner, Reply>) {
            return query.handler_.template call<Owner, Function>(query.getOwner());
        } else if constexpr (detail::ReplierFor<Function, Owner, Reply, Message&&>) {
            return query.handler_.template call<Owner, Function>(query.getOwner(), std::move(argument));
        } else {
            static_assert(sizeof(Function) == 0,
                          "the handler of a Query<Argument, Reply> takes (Argument), or nothing "
                          "if that is void, and returns Reply");
        }
    }

    detail::HandlerStorage handler_;
    Reply (*call_)(Query&, Message&&) = nullptr;
};

/// Asks the queries that it is connected to. That counts as a link with no delay.
template <class Argument, class Reply>
class Requestor final : public detail::SourcePort {
    using Message = detail::Message<Argument>;

public:
    using Carries = Reply(Message);

    Requestor(Module* owner, std::string_view name, PortOptions options = {})
        : SourcePort(owner, name, MemberKind::Requestor, -1, options) {}

    /// The replies, in connection order.
    std::vector<Reply> ask(Message argument) {
        std::vector<Reply> replies;
        updateRoutes();
        if (sole_.input == nullptr) replies.reserve(list_->routes.size());
        forEachRoute(
            [&](const detail::Destination& to, Duration /*delay*/, [[maybe_unused]] detail::Transfer transfer) {
                auto& query = static_cast<Query<Argument, Reply>&>(*to.input);
                if constexpr (detail::isCopyable<Message>()) {
                    if (transfer == detail::Transfer::Copy) return replies.push_back(query.answer(argument));
                }
                replies.push_back(query.answer(std::move(argument)));
            });
        return replies;
    }
    std::vector<Reply> ask() requires std::is_void_v<Argument> { return ask(Message{}); }

    const MessageType& getMessageType() const override { return detail::messageType<Message>; }
    std::string getTypeName() const override { return detail::nameOfSignature(typeid(Message), typeid(Reply)); }

private:
    std::size_t getObjectSize() const override { return Member::sizeOf(*this); }
};

}  // namespace tickwork
