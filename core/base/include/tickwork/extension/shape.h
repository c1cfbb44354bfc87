#pragma once

#include <tickwork/model/encoding.h>

#include <cmath>
#include <span>
#include <typeinfo>

namespace tickwork {

struct Shape;

/// Refers to a value of any type that can be a field, without owning it.
struct FieldView {
    const Shape* shape = nullptr;
    void* data = nullptr;

    /// "{destination: 3, created: 1.5s}", on one line. Text beyond `limit` bytes is replaced by "...".
    std::string str(std::size_t limit = 200) const;
};

/// Is called with one part of a value after another, as long as it returns true.
class FieldVisitor {
public:
    template <class Function>
    FieldVisitor(const Function& function)  // NOLINT(google-explicit-constructor)
        : function_(&function),
          call_([](const void* f, FieldView part) -> bool { return (*static_cast<const Function*>(f))(part); }) {}
    bool operator()(FieldView part) const { return call_(function_, part); }

private:
    const void* function_;
    bool (*call_)(const void*, FieldView);
};

/// A bool, an integer or a time in picoseconds is `whole`. A Real, or a RealDuration in seconds, is `real`.
struct FieldScalar {
    Ticks whole = 0;
    double real = 0;
};

/// What a type is made of, and what can be done with a value of it. The data of a String is a std::string.
struct Shape {
    FieldKind kind;
    const std::type_info* info;
    void (*encode)(std::string& bytes, const void* value);
    /// Decodes into a value that has been constructed already.
    void (*decode)(std::string_view& bytes, void* value);
    /// Gives a number or a time. For a container `whole` is the number of elements, and for a variant its index.
    FieldScalar (*get)(const void* value) = nullptr;
    /// Sets a number or a time. False if the scalar does not fit the type.
    bool (*set)(void* value, FieldScalar scalar) = nullptr;
    /// For kinds from Record on: the shapes of the fields, alternatives or element. A map's element is a pair.
    std::span<const Shape* const> (*getParts)() = nullptr;
    /// From Record on: visits what the value holds now. Only the parts of a Record, Tuple or Array may be changed.
    void (*forEach)(void* value, FieldVisitor visit) = nullptr;
    /// From List on: makes `count` new elements, or that alternative, and has `fill` set each.
    void (*rebuild)(void* value, std::size_t count, FieldVisitor fill) = nullptr;
    const char* fieldList = "";
    bool hasUniqueKeys = false;

    std::string getName() const;
    /// The names of a Record's fields.
    std::vector<std::string> getFieldNames() const;
};

namespace detail {

template <class T>
constexpr Shape describeShape();

}  // namespace detail

template <class T>
inline constexpr Shape shapeOf = detail::describeShape<T>();

template <class T>
requires detail::isField<T> FieldView viewFields(T& value) { return {&shapeOf<T>, std::addressof(value)}; }

/// For a log: `logInfo("got {}", tw::toText(packet))`.
template <class T>
requires detail::isField<T> std::string toText(const T& value, std::size_t limit = 200) {
    return viewFields(const_cast<T&>(value)).str(limit);
}

namespace detail {

template <class T>
struct Erased {
    using Value = Unwrapped<T>;
    using Seconds = std::chrono::duration<double>;
    static Value& of(const void* value) { return unwrap(*static_cast<T*>(const_cast<void*>(value))); }

    static void decode(std::string_view& bytes, void* value) { codeWhole<T, Decoding>(bytes, value); }
    static FieldScalar get(const void* value) {
        using enum FieldKind;
        if constexpr (OfKind<T, Bool, Integer>)
            return {static_cast<Ticks>(of(value))};
        else if constexpr (OfKind<T, Real>)
            return {0, static_cast<double>(of(value))};
        else if constexpr (OfKind<T, Time>)
            return {of(value).ticks()};
        else if constexpr (OfKind<T, Duration>)
            return {tickwork::Duration{of(value)}.ticks()};
        else if constexpr (OfKind<T, RealDuration>)
            return {0, Seconds{of(value)}.count()};
        else
            return {countOf(of(value))};
    }
    static bool set(void* value, FieldScalar scalar) {
        if constexpr (OfKind<T, FieldKind::Real>) {
            of(value) = static_cast<Value>(scalar.real);
            return std::isfinite(of(value)) == std::isfinite(scalar.real);
        } else if constexpr (OfKind<T, FieldKind::RealDuration>) {
            using Count = typename Value::rep;
            const double count = std::chrono::duration<double, typename Value::period>{Seconds{scalar.real}}.count();
            if constexpr (std::is_floating_point_v<Count>)
                return of(value) = Value{static_cast<Count>(count)}, true;
            else
                return std::abs(count) < 0x1p63 &&
                       (of(value) = Value{static_cast<Count>(std::llround(count))}).count() == std::llround(count);
        } else {
            if constexpr (OfKind<T, FieldKind::Bool, FieldKind::Integer>)
                of(value) = static_cast<Value>(static_cast<NumberOf<Value>>(scalar.whole));
            else if constexpr (PlainValue<Value>)
                of(value) = Value::fromTicks(scalar.whole);
            else
                of(value) = Duration::fromTicks(scalar.whole).to<Value>();
            return get(value).whole == scalar.whole;
        }
    }
    template <class... Parts>
    static std::span<const Shape* const> shapesOf(Types<Parts...> /*parts*/) {
        static constexpr const Shape* shapes[] = {&shapeOf<Parts>..., nullptr};
        return {shapes, sizeof...(Parts)};
    }
    static std::span<const Shape* const> getParts() {
        if constexpr (HasFields<Value>)
            return shapesOf(decltype(FieldAccess::apply(of(nullptr), ListFields{})){});
        else
            return shapesOf(HeldTypes<T>{});
    }
    static void forEach(void* value, FieldVisitor visit) {
        forEachPart(of(value), [&]<class Part>(Part& part) { return visit({&shapeOf<Part>, std::addressof(part)}); });
    }
    static void rebuild(void* value, std::size_t count, FieldVisitor fill) {
        detail::rebuild(
            of(value), count, [&](auto& part) { return fill(viewFields(part)); }, HeldTypes<T>{});
        settle(*static_cast<T*>(value));
    }
};

template <class T>
constexpr Shape describeShape() {
    using Value = Unwrapped<T>;
    Shape shape{kindOf<T>, &typeid(std::conditional_t<FieldWrapper<T>, Value, T>), codeWhole<T, Encoding, std::string>,
                Erased<T>::decode, Erased<T>::get};
    if constexpr (kindOf<T> < FieldKind::String) shape.set = Erased<T>::set;
    if constexpr (kindOf<T> >= FieldKind::Record) {
        shape.getParts = Erased<T>::getParts;
        shape.forEach = Erased<T>::forEach;
    }
    if constexpr (kindOf<T> >= FieldKind::List) shape.rebuild = Erased<T>::rebuild;
    if constexpr (HasFields<Value>) shape.fieldList = FieldAccess::names<Value>;
    shape.hasUniqueKeys = requires { typename Value::insert_return_type; };
    return shape;
}

}  // namespace detail
}  // namespace tickwork
