#pragma once

// The records of version 1, as far as today's can be made from them. Each function consumes one body.

#include "replay/records.h"

namespace tickwork::detail {

void decodeVersion1(std::string_view& bytes, ModelRecord& model);
void decodeVersion1(std::string_view& bytes, InputBatch& batch);
void decodeVersion1(std::string_view& bytes, EndRecord& end);

}  // namespace tickwork::detail
