line: line.cpp
	$(CXX) $(CXXFLAGS) $< -o $@ $(shell pkg-config --cflags --libs tickwork)
