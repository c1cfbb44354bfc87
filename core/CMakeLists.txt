# The kernel's rooms. Each sees the public and private headers of those before it, and none of those after it.
set(below tickwork_config)
foreach(room base random events loop model process results outside run)
    tickwork_add_layer(tickwork_core_${room} FOLDER ${room} USES ${below} LIBRARIES Boost::headers)
    target_include_directories(tickwork_core_${room} PRIVATE ${earlierRooms})
    set(below tickwork_core_${room})
    list(APPEND earlierRooms ${room})
endforeach()
add_library(tickwork_core ALIAS ${below})
