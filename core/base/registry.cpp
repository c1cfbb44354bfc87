#include <tickwork/config/error.h>
#include <tickwork/extension/message_type.h>
#include <tickwork/model/registry.h>

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace tickwork {
namespace {

auto listRegistrations() {
    std::vector<const ClassRegistration*> all;
    for (const void* each : detail::TypeEntry::list(typeid(ClassRegistration)))
        all.push_back(static_cast<const ClassRegistration*>(each));
    return all;
}

constexpr std::size_t moduleFamily = 0;
constexpr std::array classFamilyNames{"module", "scheduler", "event set"};

std::string withColons(std::string_view name) {
    std::string spelt;
    for (const char letter : name) letter == '.' ? spelt += "::" : spelt += letter;
    return spelt;
}

/// "omnetpp::cRealTimeScheduler" and "cRealTimeScheduler" stand for "tickwork::RealTimeScheduler".
std::string fromOmnetSpelling(std::string_view name) {
    constexpr std::string_view omnetNamespace = "omnetpp::";
    if (name.starts_with(omnetNamespace)) name.remove_prefix(omnetNamespace.size());
    return name.starts_with('c') ? "tickwork::" + std::string{name.substr(1)} : "";
}

/// A registration is a static object, so its address tells its library.
void requireSameLibrary(const ClassRegistration& first, const ClassRegistration& second) {
    Dl_info a{};
    Dl_info b{};
    if (first.getName() != second.getName() || dladdr(&first, &a) == 0 || dladdr(&second, &b) == 0) return;
    if (a.dli_fbase == b.dli_fbase) return;
    throw Error(
        fmt::format("the class {} is registered by both '{}' and '{}'; load only one of them, or rename a class",
                    first.getName(), a.dli_fname, b.dli_fname));
}

}  // namespace

std::string_view detail::getLastNamePart(std::string_view qualifiedName) {
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t place = 0; place < qualifiedName.size(); ++place) {
        if (qualifiedName[place] == '<') ++depth;
        if (qualifiedName[place] == '>') --depth;
        if (qualifiedName[place] == ':' && depth == 0) start = place + 1;
    }
    return qualifiedName.substr(start, qualifiedName.find('<', start) - start);
}

ClassRegistration::ClassRegistration(const std::type_info& type, AnyFactory factory)
    : name_(detail::demangle(type)),
      factory_(factory),
      isInUnnamedNamespace_(detail::TypeEntry::isInUnnamedNamespace(type.name())),
      entry_(type, *this) {}

const ClassRegistration& ClassRegistration::find(std::string_view name, std::size_t family) {
    const std::string wanted = withColons(name);
    const std::vector<const ClassRegistration*> all = listRegistrations();
    const auto findOnly = [&](const auto& matches) -> const ClassRegistration* {
        const ClassRegistration* found = nullptr;
        for (const ClassRegistration* candidate : all) {
            if (candidate->factory_.index() != family || !matches(candidate->name_)) continue;
            if (found != nullptr) requireSameLibrary(*found, *candidate);
            // A registration in a header comes once for each file that includes it.
            if (found != nullptr && found->factory_ != candidate->factory_) {
                throw Error(fmt::format("the class name '{}' is ambiguous: both {} and {} are registered", name,
                                        found->name_, candidate->name_));
            }
            found = candidate;
        }
        return found;
    };
    if (const auto* found = findOnly([&](const std::string& known) { return known == wanted; })) return *found;
    const auto hasLastPart = [&](const std::string& known) { return detail::getLastNamePart(known) == wanted; };
    if (const auto* found = findOnly(hasLastPart)) return *found;
    if (family != moduleFamily) {
        const std::string own = fromOmnetSpelling(wanted);
        if (const auto* found = findOnly([&](const std::string& known) { return known == own; })) return *found;
    }

    std::vector<std::string> names = listNames(family);
    for (std::string& known : names) known = std::string{detail::getLastNamePart(known)};
    std::string advice = suggestNames(detail::getLastNamePart(wanted), names);
    if (constexpr std::size_t fewEnoughToList = 12; advice.empty()) {
        if (!names.empty() && names.size() <= fewEnoughToList) {
            advice = fmt::format("; known: {}", fmt::join(names, ", "));
        }
        advice +=
            ". A class of your own needs TICKWORK_REGISTER_CLASS, and its library must be linked or loaded with -l";
    }
    throw Error(fmt::format("unknown {} class '{}'{}", classFamilyNames.at(family), name, advice));
}

void ClassRegistration::requireOneLibraryEach() {
    std::unordered_map<std::string_view, const ClassRegistration*> firstOfName;
    for (const ClassRegistration* registration : listRegistrations()) {
        // Classes in unnamed namespaces keep their own code, so two clash only when one is asked for by name.
        if (registration->isInUnnamedNamespace_) continue;
        const auto [first, isNew] = firstOfName.try_emplace(registration->name_, registration);
        if (!isNew) requireSameLibrary(*first->second, *registration);
    }
}

std::vector<std::string> ClassRegistration::listNames(std::size_t family) {
    std::vector<std::string> names;
    for (const ClassRegistration* registration : listRegistrations()) {
        if (registration->factory_.index() == family) names.push_back(registration->name_);
    }
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

}  // namespace tickwork
