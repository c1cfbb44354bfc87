#pragma once

#include <tickwork/config/ini_document.h>

#include "arguments.h"

namespace tickwork::detail {

/// Compiles the model's sources, if there are any, and puts their library in their place.
void compileSources(Arguments& arguments);

/// Loads the libraries of `-l`, for the life of the process.
void loadLibraries(const Arguments& arguments);

/// True if a file is named, or the default one exists.
bool hasIniFile(const Arguments& arguments);

/// Reads the ini files, loads the libraries of their `load-libs`, and checks the options.
IniDocument loadDocument(const Arguments& arguments);

}  // namespace tickwork::detail
