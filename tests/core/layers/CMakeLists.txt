get_property(folders GLOBAL PROPERTY TICKWORK_CORE_FOLDERS)
foreach(folder IN LISTS folders)
    list(APPEND layers --folder ${tickwork_SOURCE_DIR}/core/${folder} $<TARGET_OBJECTS:tickwork_core_${folder}>)
endforeach()
add_test(NAME Layers.NoFolderOfTheKernelReachesALaterOne COMMAND_EXPAND_LISTS
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_order.py --nm ${CMAKE_NM} ${layers})
