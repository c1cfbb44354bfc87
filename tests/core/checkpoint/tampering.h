#pragma once

// For the tests and the fuzzer that get damaged state past the checksum.

#include <boost/crc.hpp>

#include "town.h"

#include <fstream>

namespace tampering {

inline const std::string townIni = "[General]\nsim-time-limit = 1s\nrecord-fingerprint = true\nTown.size = 2\n";

/// Makes the header of a file agree with what follows it.
inline std::string seal(std::string_view file) {
    constexpr std::size_t lengthsOffset = 20;
    constexpr std::size_t headerSize = 40;
    if (file.size() < headerSize) return std::string{file};
    const std::string_view rest = file.substr(headerSize);
    std::string_view oldLengths = file.substr(lengthsOffset);
    const std::uint64_t vectors = std::min<std::uint64_t>(tickwork::decode<std::uint64_t>(oldLengths), rest.size());
    std::string lengths;
    tickwork::encode(lengths, std::pair{vectors, rest.size() - vectors});
    boost::crc_32_type checksum;
    checksum.process_bytes(rest.data(), rest.size());
    checksum.process_bytes(lengths.data(), lengths.size());
    std::string sealed = std::string{file.substr(0, lengthsOffset)} + lengths;
    tickwork::encode(sealed, std::uint32_t{checksum.checksum()});
    return sealed.append(rest);
}

/// False if it is refused.
inline bool tryRestoring(const std::string& path, std::string_view state) try {
    std::ofstream{path} << seal(state);
    tickwork::Simulation sim{tickwork::Config::fromString(townIni)};
    sim.build<town::Town>();
    sim.restore(path);
    for (int i = 0; i < 20; ++i) sim.step();
    sim.finish();
    return true;
} catch (const tickwork::Error&) {
    return false;
}

}  // namespace tampering
