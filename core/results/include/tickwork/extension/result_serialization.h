#pragma once

// The bytes of results, and of whatever holds them, for another process of the same program. By way of cereal, so
// that a type with a free `serialize` function may hold types with fields.

#include <tickwork/config/error.h>
#include <tickwork/embedding/result_data.h>
#include <tickwork/model/encoding.h>

#include <cereal/types/map.hpp>

namespace tickwork::detail {

template <class T>
std::string resultsToBytes(const T& value) {
    std::string bytes;
    CodingLimits limits;
    Encoding{bytes, limits}.getArchive()(value);
    return bytes;
}

template <class T>
T resultsFromBytes(std::string_view bytes) {
    T value;
    CodingLimits limits;
    try {
        Decoding{bytes, limits}.getArchive()(value);
    } catch (const std::exception& error) {
        throw Error{fmt::format("the results from another process are cut short or damaged: {}", error.what())};
    }
    return value;
}

}  // namespace tickwork::detail
