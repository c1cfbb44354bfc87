#pragma once

#include <tickwork/config/value.h>

#include <string>
#include <string_view>

/// Each `take` function removes one literal from the front of the text.
namespace tickwork::ini {

bool startsWithNumber(std::string_view text);
/// Takes `12`, `0x1F`, `1e3`, `inf`, `2.5ms` or `1min 30s`.
Value takeQuantity(std::string_view& text);
/// Takes a string in either kind of quotes, and resolves its escapes.
std::string takeString(std::string_view& text);

}  // namespace tickwork::ini
