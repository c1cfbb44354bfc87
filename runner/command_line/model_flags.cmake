# Writes what `tickwork model.cpp` tells the compiler into a file beside the library: the path of Tickwork's main header,
# and then one flag on each line. The build folder and an installation have their headers in different places.
function(write_model_flags file mainHeader includeFolders)
    set(folders ${includeFolders})
    foreach(library fmt::fmt cereal::cereal)
        list(APPEND folders $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
    endforeach()
    set(lines $<$<BOOL:${TICKWORK_TRUST_GCC_COROUTINES}>:-DTICKWORK_TRUST_GCC_COROUTINES>
              -L$ORIGIN -Xlinker -rpath -Xlinker $ORIGIN -Wl,--no-undefined,--as-needed
              -ltickwork $<TARGET_LINKER_FILE:fmt::fmt>)
    list(JOIN lines "\n" flags)
    file(GENERATE OUTPUT ${file} CONTENT "${mainHeader}\n-I$<JOIN:$<REMOVE_DUPLICATES:${folders}>,\n-I>\n${flags}\n")
endfunction()

write_model_flags(${PROJECT_BINARY_DIR}/lib/tickwork/model-flags.txt ${PROJECT_SOURCE_DIR}/parts/include/tickwork/tickwork.h
                  $<TARGET_PROPERTY:tickwork,INTERFACE_INCLUDE_DIRECTORIES>)
if(TICKWORK_INSTALL)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
               OUTPUT_VARIABLE headers)
    write_model_flags(${CMAKE_CURRENT_BINARY_DIR}/model-flags.txt $ORIGIN/${headers}/tickwork/tickwork.h
                      $ORIGIN/${headers})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/model-flags.txt DESTINATION ${CMAKE_INSTALL_LIBDIR}/tickwork)
endif()
