keima_module(test_reference SOURCES reference.cpp PUBLIC keima_net)
