#include "pools.h"

#include <tickwork/config/error.h>
#include <tickwork/extension/result_serialization.h>

#include "connections.h"
#include "result_collection.h"
#include "result_index.h"

namespace tickwork::detail {
namespace {

std::string describeConflict(std::string_view name, std::string_view cause) {
    return fmt::format("the statistics named '{}' cannot be pooled: {}", name, cause);
}

/// Empty unless the pool's results would have the names of the network's own.
std::string findNameClash(const Module& network, const std::string& name) {
    const auto* own = network.findMember<Recorder>(name);
    if (own == nullptr || own->isPooled() || !own->isRecording()) return {};
    return fmt::format("{} has results of the same names; pool it too, or rename it", own->getFullPath());
}

Duration getMeasuredTime(const Module& network) {
    return std::max(network.simTime() - partitionOf(network).getRun().warmupEnd, Duration{});
}

void eraseResults(ResultData& data, const PoolSet& pools) {
    const auto network = data.modules.find(pools.networkPath);
    if (network == data.modules.end()) return;
    const auto isPooled = [&pools](const auto& result) { return pools.resultNames.contains(result.name); };
    std::erase_if(network->second.scalars, isPooled);
    std::erase_if(network->second.histograms, isPooled);
}

}  // namespace

void PoolSet::add(const std::string& name, const Tally& tally) {
    const auto [pool, isNew] = byName.try_emplace(name, tally);
    if (isNew) return;
    if (std::string cause = pool->second.findConflict(tally); !cause.empty()) {
        conflicts.try_emplace(name, std::move(cause));
    } else {
        pool->second.merge(tally);
    }
}

void PoolSet::merge(const PoolSet& other) {
    for (const auto& [name, tally] : other.byName) add(name, tally);
    conflicts.insert(other.conflicts.begin(), other.conflicts.end());
    networkPath = std::max(networkPath, other.networkPath);
    measured = std::max(measured, other.measured);
}

Pools& Pools::of(const Module& module) { return *resultsOf(module).pools_; }

void Pools::admit(const Recorder& recorder, const Tally& tally) {
    const RunContext& run = partitionOf(*recorder.getOwner()).getRun();
    const std::string& name = recorder.getName();
    // The network's members are another thread's once it is split. The end of the run looks again.
    std::string cause = run.isSplit() ? "" : findNameClash(*networkOf(*recorder.getOwner()).tree.getRoot(), name);
    const std::lock_guard lock{mutex_};
    for (const PoolSet* pools : {&beforeSplit_, &afterSplit_}) {
        const auto pool = pools->byName.find(name);
        if (cause.empty() && pool != pools->byName.end()) cause = pool->second.findConflict(tally);
    }
    if (!cause.empty()) throw Error{describeConflict(name, cause)};
    (run.isSplit() ? afterSplit_ : beforeSplit_).add(name, tally);
}

void Pools::add(const Recorder& recorder, const Tally& tally) {
    const bool isSplit = partitionOf(*recorder.getOwner()).getRun().isSplit();
    const std::lock_guard lock{mutex_};
    (isSplit ? afterSplit_ : beforeSplit_).add(recorder.getName(), tally);
}

Tally Pools::sumUp(const Recorder& recorder) {
    const std::string& name = recorder.getName();
    const Module& network = *networkOf(*recorder.getOwner()).tree.getRoot();
    PoolSet sum;
    const std::function<void(const Module&)> addRunning = [&](const Module& module) {
        if (PartitionBoundaries::ofThisThread() != nullptr || !module.getPartition().isLocal()) {
            throw Error{fmt::format(
                "the pool '{}' cannot be read here, as other partitions have a share in it; read it from the results",
                name)};
        }
        const auto* member = module.findMember<Recorder>(name);
        if (member != nullptr && member->isPooled() && !member->isWritten_) sum.add(name, member->makeTally());
        module.forEachChild(addRunning);
    };
    addRunning(network);
    const std::lock_guard lock{mutex_};
    for (const PoolSet* pools : {&beforeSplit_, &afterSplit_}) {
        if (pools->byName.contains(name)) sum.add(name, pools->byName.at(name));
        if (pools->conflicts.contains(name)) sum.conflicts.emplace(name, pools->conflicts.at(name));
    }
    if (!sum.conflicts.empty()) throw Error{describeConflict(name, sum.conflicts.at(name))};
    Tally& tally = sum.byName.at(name);
    tally.closePool(getMeasuredTime(network));
    return std::move(tally);
}

void Pools::writeAll(const Module& network) {
    const std::lock_guard lock{mutex_};
    if (beforeSplit_.byName.empty() && afterSplit_.byName.empty()) return;
    PoolSet all = afterSplit_;
    if (network.getPartition().isLocal()) all.merge(beforeSplit_);
    for (const auto& [name, tally] : all.byName) {
        if (std::string cause = findNameClash(network, name); !cause.empty()) all.conflicts.emplace(name, cause);
    }
    all.networkPath = network.getFullPath();
    all.measured = getMeasuredTime(network);
    all.resultNames = std::move(written_.resultNames);
    written_ = std::move(all);
    write();
    for (const auto& [name, cause] : written_.conflicts) throw Error{describeConflict(name, cause)};
}

PoolSet Pools::takeFrom(ResultData& data) {
    if (data.pools.empty()) return {};
    auto pools = resultsFromBytes<PoolSet>(data.pools);
    eraseResults(data, pools);
    return pools;
}

void Pools::merge(const PoolSet& theirs) {
    const std::lock_guard lock{mutex_};
    written_.merge(theirs);
    // Also if they have no pools: pooled results come after the network's own, which they may have brought.
    if (!written_.byName.empty()) write();
}

void Pools::write() {
    const std::string& path = written_.networkPath;
    if (const auto network = results_.data_.modules.find(path); network != results_.data_.modules.end()) {
        eraseResults(results_.data_, written_);
        results_.index_->forget(&network->second.scalars);
        results_.index_->forget(&network->second.histograms);
    }
    written_.resultNames.clear();
    for (auto& [name, tally] : written_.byName) {
        if (const auto conflict = written_.conflicts.find(name); conflict != written_.conflicts.end()) {
            results_.markPartial(describeConflict(name, conflict->second));
            continue;
        }
        tally.closePool(written_.measured);
        tally.forEachFigure(tally.modes, name + ':', [&](std::string_view figure, double value, std::string_view unit) {
            results_.recordScalar(path, *written_.resultNames.emplace(figure).first, value, unit);
        });
        if (auto histogram = tally.makeHistogram(name)) {
            written_.resultNames.insert(histogram->name);
            results_.recordHistogram(path, std::move(*histogram));
        }
    }
    results_.data_.pools = resultsToBytes(written_);
}

}  // namespace tickwork::detail
