tickwork_add_layer(tickwork_config LIBRARIES Boost::headers PkgConfig::inih)
