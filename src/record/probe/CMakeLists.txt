# The library that runs inside the user's Python. It is embedded in the program, not installed.
add_library(pt2scope_clock MODULE clock.c call_log.c)
set_target_properties(pt2scope_clock PROPERTIES OUTPUT_NAME clock PREFIX "")
# It takes none of the program's options: a sanitizer's runtime could not be loaded there.
set_target_properties(pt2scope_clock PROPERTIES LINK_OPTIONS -s
    COMPILE_OPTIONS "-O2;-Wall;-Wextra;$<$<BOOL:${PT2SCOPE_WERROR}>:-Werror>")
