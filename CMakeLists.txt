cmake_minimum_required(VERSION 3.18)
project(pt2scope VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Says where torch.compile's time went, from its logs")

option(PT2SCOPE_LIBARCHIVE "Read zip, tar, zstd, xz and bzip2, if libarchive is installed" ON)
option(PT2SCOPE_ISAL "Inflate gzip faster, if ISA-L is installed" ON)
option(PT2SCOPE_TESTS "Build the tests and benchmarks" OFF)
option(PT2SCOPE_WERROR "Make warnings errors" OFF)
set(PT2SCOPE_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra $<$<BOOL:${PT2SCOPE_WERROR}>:-Werror>)
if(PT2SCOPE_SANITIZE)
    add_compile_options(-fsanitize=${PT2SCOPE_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${PT2SCOPE_SANITIZE})
endif()
include_directories(src .)

find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR "pt2scope needs pkg-config to find its libraries: install pkg-config.")
endif()

# Reports every missing library at once, with the packages that provide it.
set(missing "")
macro(require_library target module debian fedora conda)
    pkg_check_modules(${target} QUIET IMPORTED_TARGET ${module})
    if(NOT ${target}_FOUND)
        string(APPEND missing "\n  ${module} (apt: ${debian}, dnf: ${fedora}, conda: ${conda})")
    endif()
endmacro()
require_library(ZLIB zlib zlib1g-dev zlib-devel zlib)
require_library(PCRE2 libpcre2-8 libpcre2-dev pcre2-devel pcre2)
require_library(CJSON libcjson libcjson-dev cjson-devel cjson)
require_library(MD libmd libmd-dev libmd-devel libmd)
if(PT2SCOPE_TESTS)
    require_library(CMOCKA cmocka libcmocka-dev libcmocka-devel cmocka)
endif()
if(missing)
    message(FATAL_ERROR "pt2scope needs these system libraries; install them and try again:${missing}")
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
    src/base/*.c src/input/*.c src/model/*.c src/analysis/*.c src/replay/*.c src/trial/*.c
    parsers/*.c reports/*.c)
file(GLOB record_sources CONFIGURE_DEPENDS src/record/*.c)
add_subdirectory(src/record/probe)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    reports/assets/* src/record/probe/*.py src/replay/*.py)
add_custom_command(OUTPUT embedded_files.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded};src/record/probe/clock.so"
        -DOUTPUT=embedded_files.c -P ${PROJECT_SOURCE_DIR}/src/base/data/embed.cmake
    DEPENDS ${embedded} pt2scope_clock src/base/data/embed.cmake
    VERBATIM)
add_library(pt2scope_core STATIC ${core_sources} ${record_sources} embedded_files.c)
add_subdirectory(src/gemm)
if(PT2SCOPE_SANITIZE MATCHES "fuzzer")
    # The GEMM is not fuzzed, and coverage counters would only slow its tests.
    target_compile_options(pt2scope_gemm PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
target_link_libraries(pt2scope_core PUBLIC
    pt2scope_gemm PkgConfig::ZLIB PkgConfig::PCRE2 PkgConfig::CJSON PkgConfig::MD Threads::Threads m)

if(PT2SCOPE_LIBARCHIVE)
    pkg_check_modules(ARCHIVE QUIET IMPORTED_TARGET libarchive)
endif()
if(PT2SCOPE_LIBARCHIVE AND ARCHIVE_FOUND)
    set_source_files_properties(src/input/archive.c PROPERTIES COMPILE_DEFINITIONS HAVE_LIBARCHIVE)
    target_link_libraries(pt2scope_core PUBLIC PkgConfig::ARCHIVE)
else()
    message(STATUS "Building without libarchive: only plain and gzip files can be read")
endif()

if(PT2SCOPE_ISAL)
    pkg_check_modules(ISAL QUIET IMPORTED_TARGET libisal)
endif()
if(PT2SCOPE_ISAL AND ISAL_FOUND)
    set_source_files_properties(src/input/gzip.c PROPERTIES COMPILE_DEFINITIONS HAVE_ISAL)
    target_link_libraries(pt2scope_core PUBLIC PkgConfig::ISAL)
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(pt2scope ${cli_sources})
target_compile_definitions(pt2scope PRIVATE PT2SCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pt2scope PRIVATE pt2scope_core)

if(PT2SCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

include(packaging.cmake)
