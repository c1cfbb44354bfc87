# The kernel's folders. Each sees the public and private headers of those before it, and none of those after it.
# tests/core/layers checks that none calls into a later one either.
set(folders base random events loop tree ports parameters signals process results outside partition checkpoint run)
set_property(GLOBAL PROPERTY TICKWORK_CORE_FOLDERS ${folders})
set(below tickwork_config)
foreach(folder IN LISTS folders)
    tickwork_add_layer(tickwork_core_${folder} FOLDER ${folder} USES ${below} LIBRARIES Boost::headers)
    target_include_directories(tickwork_core_${folder} PRIVATE ${earlierFolders})
    set(below tickwork_core_${folder})
    list(APPEND earlierFolders ${folder})
endforeach()
add_library(tickwork_core ALIAS ${below})
