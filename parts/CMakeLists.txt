tickwork_add_layer(tickwork_parts USES tickwork_schedulers LIBRARIES Boost::headers libcsv)
