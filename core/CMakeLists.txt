tickwork_add_layer(tickwork_core USES tickwork_config LIBRARIES Boost::headers ${CMAKE_DL_LIBS})
