#include "random_streams.h"

#include <tickwork/config/blame.h>
#include <tickwork/config/error.h>

#include <charconv>
#include <limits>

#include "generators.h"

namespace tickwork {
namespace {

const Option rngClassOption{{.name = "rng-class",
                             .type = OptionType::String,
                             .doc =
                                 "Xoshiro256 gives each module a stream of its own. cMersenneTwister gives OMNeT++'s "
                                 "shared generators, and is implied by num-rngs, seed-N-mt and rng-N."}};
const Option numRngsOption{{.name = "num-rngs",
                            .type = OptionType::Integer,
                            .defaultValue = "1",
                            .doc = "The number of shared Mersenne Twisters."}};
const Option mersenneSeedOption{{.name = "seed-%-mt",
                                 .type = OptionType::Integer,
                                 .doc = "The seed of shared generator N, in place of seed-set * num-rngs + N."}};
const Option rngMappingOption{{.name = "rng-%",
                               .type = OptionType::Integer,
                               .doc = "The shared generator that a module knows as number N. It may use `index`.",
                               .perObject = true}};

bool selectsSharedGenerators(const Config& config) {
    const bool isImplied = config.isSetAnywhere(numRngsOption) || config.isSetAnywhere(mersenneSeedOption) ||
                           config.isSetAnywhere(rngMappingOption);
    const auto name = config.getString(rngClassOption);
    if (!name) return isImplied;
    if (*name == "cMersenneTwister" || *name == "omnetpp::cMersenneTwister") return true;
    const Entry& entry = *config.find(rngClassOption);
    if (*name != "Xoshiro256") entry.fail("unknown generator; use Xoshiro256 or cMersenneTwister");
    if (isImplied) entry.fail("num-rngs, seed-N-mt and rng-N work only with cMersenneTwister");
    return false;
}

int countSharedGenerators(const Config& config) {
    if (!selectsSharedGenerators(config)) return 0;
    const std::int64_t count = config.getInteger(numRngsOption).value();
    constexpr int most = std::numeric_limits<int>::max();
    if (count < 1 || count > most) config.find(numRngsOption)->fail(fmt::format("must be from 1 to {}", most));
    return static_cast<int>(count);
}

bool givesParametersStreams(const Config& config, bool areShared) {
    const Entry* entry = config.find(options::streamPerParameter);
    if (entry == nullptr || !*config.getBool(options::streamPerParameter)) return false;
    if (areShared && entry->location.origin != Location::Origin::Default) {
        entry->fail("OMNeT++'s generators are shared by all modules; use rng-N to give them their own");
    }
    return !areShared;
}

/// Lets `**.host[*].rng-0 = index` give each host a generator.
class IndicesInPath : public ExpressionContext {
public:
    explicit IndicesInPath(std::string_view path) : path_(path) {}

    std::int64_t getIndex(int ancestor) override {
        std::string_view path = path_;
        for (int level = 0; level < ancestor; ++level) {
            const std::size_t dot = path.rfind('.');
            if (dot == std::string_view::npos) throw Error(fmt::format("{} has no ancestor {}", path_, ancestor));
            path = path.substr(0, dot);
        }
        if (!path.ends_with(']')) throw Error(fmt::format("{} is not in a module vector", path));
        std::int64_t index = 0;
        std::from_chars(path.data() + path.rfind('[') + 1, &path.back(), index);
        return index;
    }

private:
    std::string_view path_;
};

}  // namespace

RandomStreams::RandomStreams(const Config& config)
    : config_(config),
      seedSet_(static_cast<std::uint64_t>(config.getInteger(options::seedSet).value())),
      sharedCount_(countSharedGenerators(config)),
      hasStreamPerParameter_(givesParametersStreams(config, isShared())) {}

RandomStreams::~RandomStreams() = default;

std::uint64_t RandomStreams::countSharedDraws() const {
    std::uint64_t draws = 0;
    for (const auto& [number, generator] : shared_) draws += generator ? generator->countDraws() : 0;
    return draws;
}

Rng RandomStreams::makeStream(std::string_view modulePath, int localNumber, std::uint64_t incarnation) const {
    if (localNumber < 0) throw Error(fmt::format("there is no random stream {}; they count from 0", localNumber));
    if (isShared()) {
        const int number = mapToShared(modulePath, localNumber);
        auto& generator = shared_[number];
        if (!generator) generator = std::make_unique<detail::MersenneTwister>(chooseSeed(number));
        return Rng{*generator};
    }
    std::uint64_t seed = detail::splitMix(seedSet_);
    const auto absorb = [&](std::uint64_t part) { seed = detail::splitMix(seed ^ part); };
    absorb(static_cast<std::uint64_t>(localNumber));
    absorb(incarnation);
    for (const char letter : modulePath) absorb(static_cast<unsigned char>(letter));
    return Rng{seed};
}

/// The numbers lie above 2^30, far from any that a model chooses. They depend on the name alone, so that adding a
/// parameter disturbs no other. Two names that get one number, once in a billion, only share a stream.
int RandomStreams::numberStreamByName(std::string_view name) {
    std::uint64_t hash = 0;
    for (const char letter : name) hash = hash * 257 + static_cast<unsigned char>(letter);
    return static_cast<int>(detail::splitMix(hash) >> 34 | 1U << 30);
}

void RandomStreams::reseed(std::uint64_t seedSet) {
    seedSet_ = seedSet;
    for (const auto& [number, generator] : shared_) {
        if (generator) *generator = detail::MersenneTwister{chooseSeed(number)};
    }
}

std::map<int, std::string> RandomStreams::saveShared() const {
    std::map<int, std::string> saved;
    for (const auto& [number, generator] : shared_) {
        if (generator) saved.emplace(number, generator->save());
    }
    return saved;
}

void RandomStreams::restoreShared(const std::map<int, std::string>& saved) {
    for (const auto& [number, state] : saved) {
        auto& generator = shared_[number];
        if (!generator) generator = std::make_unique<detail::MersenneTwister>(0);
        if (!generator->restore(state)) throw Error(fmt::format("the state of random generator {} is damaged", number));
    }
}

int RandomStreams::mapToShared(std::string_view modulePath, int localNumber) const {
    const auto requireGenerator = [&](std::int64_t number) {
        if (number < 0 || number >= sharedCount_) {
            throw Error(fmt::format("{} uses random generator {}, but num-rngs is {} and they count from 0", modulePath,
                                    number, sharedCount_));
        }
        return static_cast<int>(number);
    };
    const Entry* mapping = config_.findNumbered(rngMappingOption, localNumber, modulePath);
    if (mapping == nullptr || mapping->isDefault()) return requireGenerator(localNumber);
    const Expression& expression = mapping->expression();
    return detail::blame(*mapping, [&] {
        IndicesInPath context{modulePath};
        return requireGenerator(expression.evaluate(context).toInteger());
    });
}

std::uint32_t RandomStreams::chooseSeed(int generator) const {
    if (const auto seed = config_.getNumberedInteger(mersenneSeedOption, generator)) {
        return static_cast<std::uint32_t>(*seed);
    }
    return static_cast<std::uint32_t>(seedSet_ * static_cast<unsigned>(sharedCount_) +
                                      static_cast<unsigned>(generator));
}

}  // namespace tickwork
