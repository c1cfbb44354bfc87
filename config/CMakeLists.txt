tickwork_add_layer(tickwork_config LIBRARIES PkgConfig::inih)
