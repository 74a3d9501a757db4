set(PT2SCOPE_CORPUS "" CACHE PATH "Real logs with known answers; tests that need them skip without")
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_subdirectory(fuzz)
add_subdirectory(gemm)
if(PT2SCOPE_SANITIZE MATCHES "fuzzer")
    target_compile_options(gemm_test_support PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

# Each file in unit/ is a cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE "test_" "unit_" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE pt2scope_core PkgConfig::CMOCKA)
    target_compile_definitions(${name} PRIVATE TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

# Tests of cli/record find it beside them in the build.
add_executable(judge_results cli/record/judge_results.c)
target_link_libraries(judge_results PRIVATE pt2scope_core)

# Each file in the folders of cli/ runs the built program. A line "# ctest labels: a b" gives its labels:
#   threads  also runs under ThreadSanitizer
#   release  does not run under sanitizers, being slow there or not about the C code
#   torch    needs real PyTorch, and runs only in ./dev test-torch
file(GLOB cli_tests CONFIGURE_DEPENDS cli/*/test_*.py)
foreach(source ${cli_tests})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE "test_" "cli_" name ${name})
    file(STRINGS ${source} labels REGEX "^# ctest labels: ")
    string(REPLACE "# ctest labels: " "" labels "${labels}")
    separate_arguments(labels)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${source})
    set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600
        ENVIRONMENT
        "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli;PT2SCOPE=$<TARGET_FILE:pt2scope>;PT2SCOPE_CORPUS=${PT2SCOPE_CORPUS}")
    # The slowest tests start first, so that none of them runs alone at the end.
    if("release" IN_LIST labels)
        set_tests_properties(${name} PROPERTIES COST 10)
    endif()
endforeach()

if(NOT PT2SCOPE_SANITIZE)
    add_library(inject MODULE faults/inject.c)
endif()
