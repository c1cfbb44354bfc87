file(GLOB_RECURSE fmiSources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fmi/*.cpp)
tickwork_add_layer(tickwork_parts USES tickwork_schedulers LIBRARIES Boost::headers libcsv EXCLUDE ${fmiSources})
# A derivative stores its values one by one, and a load of two at once stalls until those stores are done. Without such
# loads, a step of a few variables takes a quarter less time.
set_source_files_properties(continuous/stepper.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
