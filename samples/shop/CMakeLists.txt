tickwork_add_sample(shop)
# For gdb, whatever the build type.
target_compile_options(shop PRIVATE -O0 -g)
