#pragma once

#include <string>
#include <string_view>

namespace tickwork::view {

// The page is one document that loads nothing. An animation has its data between these two parts.

std::string renderPageStart();
std::string renderPageEnd();
/// JSON text in an element that no text in it can end.
std::string renderPageData(std::string_view className, std::string json);

}  // namespace tickwork::view
