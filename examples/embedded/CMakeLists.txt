# These read a model file, so tests/cli and tests/peers run them on one that they make.
cauce_add_program(predict_penguin SOURCES predict_penguin.cpp LINK cauce::tabular)
cauce_add_program(predict_row SOURCES predict_row.c LINK cauce::c)
cauce_add_program(serve_http SOURCES serve_http.cpp LINK cauce::tabular httplib::httplib nlohmann_json::nlohmann_json)
