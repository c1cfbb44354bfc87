# The package is pure Python, so one copy serves every version. Under /usr, this is where Debian's Python looks.
set(TICKWORK_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, under the prefix")

if(TICKWORK_INSTALL)
    install(DIRECTORY tickwork DESTINATION ${TICKWORK_PYTHON_DIR} FILES_MATCHING PATTERN *.py PATTERN py.typed
            PATTERN __pycache__ EXCLUDE)

    # What pip would leave beside it, by which pytest finds the fixture.
    file(STRINGS tickwork/__init__.py versionLine REGEX "^__version__")
    string(REGEX MATCH "[0-9][0-9.]*" version "${versionLine}")
    set(metadata ${CMAKE_CURRENT_BINARY_DIR}/tickwork.egg-info)
    file(WRITE ${metadata}/PKG-INFO "Metadata-Version: 2.1\nName: tickwork\nVersion: ${version}\n")
    file(WRITE ${metadata}/entry_points.txt "[pytest11]\ntickwork.pytest_plugin = tickwork.pytest_plugin\n")
    install(DIRECTORY ${metadata} DESTINATION ${TICKWORK_PYTHON_DIR})
endif()
