#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tickwork {

/// The base of everything that Tickwork throws. The message says what is wrong, where, and what would be right.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The end of a message about an unknown name: "; did you mean 'a' or 'b'?", or nothing if no candidate is close.
std::string suggestNames(std::string_view unknown, const std::vector<std::string>& candidates);

}  // namespace tickwork
