tickwork_add_layer(tickwork_core USES tickwork_config LIBRARIES ${CMAKE_DL_LIBS})
