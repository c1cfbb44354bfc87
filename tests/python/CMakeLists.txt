# Each *_test.py is one test. The system's Python comes first, because it is the one that sees Debian's packages.
find_program(TICKWORK_PYTEST_PYTHON python3 HINTS /usr/bin REQUIRED)
execute_process(RESULT_VARIABLE lacksPackages COMMAND ${TICKWORK_PYTEST_PYTHON} -c
    "from importlib.util import find_spec; exit(not all(map(find_spec, ['pytest', 'pandas', 'matplotlib'])))")
if(lacksPackages)
    message(WARNING "The Python package is not tested, as ${TICKWORK_PYTEST_PYTHON} lacks pytest, pandas or matplotlib. "
                    "TICKWORK_PYTEST_PYTHON names another interpreter.")
    return()
endif()

tickwork_add_test_models(python_models models.cpp)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
if(NOT TICKWORK_SAMPLES)
    list(REMOVE_ITEM scripts samples_test.py)
endif()
foreach(script IN LISTS scripts)
    string(REPLACE _test.py "" name ${script})
    add_test(NAME Python.${name} COMMAND ${TICKWORK_PYTEST_PYTHON} -m pytest -q -p no:cacheprovider
                                         -o faulthandler_timeout=200 ${script}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT
        "TICKWORK_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endforeach()
