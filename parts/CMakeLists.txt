file(GLOB_RECURSE fmiSources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fmi/*.cpp)
tickwork_add_layer(tickwork_parts USES tickwork_schedulers LIBRARIES Boost::headers libcsv EXCLUDE ${fmiSources})
