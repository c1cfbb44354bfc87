add_library(counting MODULE counting.cpp)
target_link_libraries(counting PRIVATE tickwork::tickwork)
