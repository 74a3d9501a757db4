get_target_property(gemm_dir pt2scope_gemm SOURCE_DIR)
get_directory_property(gemm_is_sanitized DIRECTORY ${gemm_dir} DEFINITION is_sanitized)

add_library(gemm_test_support STATIC conformance.c reference.c)
target_link_libraries(gemm_test_support PUBLIC pt2scope_gemm)
# The reference is slow to run instrumented, and it has no threads of its own.
target_compile_options(gemm_test_support PRIVATE -fno-sanitize=thread)
if(gemm_is_sanitized)
    target_compile_definitions(gemm_test_support PRIVATE GEMM_TESTS_ARE_SANITIZED)
endif()

function(add_gemm_test name)
    add_test(NAME gemm_${name} COMMAND ${ARGN})
    set_tests_properties(gemm_${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

function(add_skipped_gemm_test name reason)
    add_gemm_test(${name} sh -c "echo '${reason}' && exit 77")
endfunction()

foreach(name api faults threads verify)
    add_executable(gemm_test_${name} test_${name}.c)
    target_link_libraries(gemm_test_${name} PRIVATE gemm_test_support PkgConfig::CMOCKA)
    add_gemm_test(${name} gemm_test_${name})
endforeach()
set_tests_properties(gemm_faults gemm_threads PROPERTIES LABELS threads)
target_link_options(gemm_test_faults PRIVATE
    LINKER:--wrap=calloc,--wrap=aligned_alloc,--wrap=free,--wrap=pthread_create)

add_executable(gemm_bench bench/main.c bench/onednn.c bench/peers.c bench/shapes.c bench/timing.c)
set_target_properties(gemm_bench PROPERTIES ENABLE_EXPORTS ON) # for MKL: see bench/peers.c
target_link_libraries(gemm_bench PRIVATE pt2scope_gemm ${CMAKE_DL_LIBS})

# Every kernel family: natively if the CPU has it, and otherwise emulated.
add_executable(gemm_check_family check_family.c)
target_link_libraries(gemm_check_family PRIVATE gemm_test_support)
add_gemm_test(portable gemm_check_family portable)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    add_gemm_test(avx2 gemm_check_family avx2)
    add_gemm_test(avx512 gemm_check_family avx512)

    find_path(SIMDE_INCLUDE_DIR simde/x86/avx512/madd.h)
    if(SIMDE_INCLUDE_DIR)
        file(GLOB avx512_sources ${gemm_dir}/kernels/avx512/*.c)
        add_library(gemm_avx512_emulated OBJECT ${avx512_sources})
        target_include_directories(gemm_avx512_emulated SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR})
        target_compile_options(gemm_avx512_emulated PRIVATE -O1 -mavx2 -mfma -Wno-psabi
            "SHELL:-include tests/gemm/emulate_avx512.h")
        # Emulated registers gain nothing from unrolling, which is slow to compile.
        target_compile_definitions(gemm_avx512_emulated PRIVATE GEMM_NO_UNROLL)
        add_executable(gemm_check_avx512_emulated check_avx512_emulated.c)
        target_link_libraries(gemm_check_avx512_emulated
            PRIVATE gemm_avx512_emulated gemm_test_support)
        add_gemm_test(avx512_emulated gemm_check_avx512_emulated)
    else()
        add_skipped_gemm_test(avx512_emulated "needs SIMDe (libsimde-dev)")
    endif()
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    add_gemm_test(neon gemm_check_family neon)
    return()
endif()

# The cross build ignores this build's flags, so sanitizer builds would only repeat it.
if(gemm_is_sanitized)
    return()
endif()

find_program(AARCH64_GCC aarch64-linux-gnu-gcc)
find_program(QEMU_AARCH64 NAMES qemu-aarch64 qemu-aarch64-static)
if(AARCH64_GCC)
    # Debian's cross compiler only recommends its C library. Without it, this prints a bare name.
    execute_process(COMMAND ${AARCH64_GCC} -print-file-name=libc.a
        OUTPUT_VARIABLE aarch64_libc OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT QEMU_AARCH64 OR NOT IS_ABSOLUTE "${aarch64_libc}")
    add_skipped_gemm_test(neon_emulated
        "needs qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross")
    return()
endif()

get_target_property(neon_sources pt2scope_gemm SOURCES)
list(FILTER neon_sources EXCLUDE REGEX "/avx")
list(TRANSFORM neon_sources PREPEND ${gemm_dir}/)
list(APPEND neon_sources check_family.c conformance.c reference.c)
file(GLOB neon_headers ${gemm_dir}/*.h ${gemm_dir}/*/*.h ${gemm_dir}/*/*/*.h *.h)
set(neon_program ${CMAKE_CURRENT_BINARY_DIR}/gemm_check_family_aarch64)
add_custom_command(OUTPUT ${neon_program}
    COMMAND ${AARCH64_GCC} -std=c11 -D_GNU_SOURCE -O2 -Wall -Wextra -static -pthread
        -I${gemm_dir}/.. -I${gemm_dir}/../.. ${neon_sources} -lm -o ${neon_program}
    DEPENDS ${neon_sources} ${neon_headers}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Cross-compiling the GEMM checks for aarch64"
    VERBATIM)
add_custom_target(gemm_check_neon_emulated ALL DEPENDS ${neon_program})
add_gemm_test(neon_emulated ${QEMU_AARCH64} ${neon_program} neon)
