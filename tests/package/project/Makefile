line: line.cpp
	$(CXX) $(CXXFLAGS) $(LDFLAGS) $< -o $@ $(shell pkg-config --cflags --libs tickwork)
