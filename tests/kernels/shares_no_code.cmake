# Fails if a kernel object defines a function outside its own namespace. The linker keeps one copy of such a function,
# and if that were the AVX-512 one, the program would crash on older CPUs.
string(REPLACE "kernels_" "voxmill::kernels::" namespace ${TARGET})
execute_process(COMMAND ${NM} --demangle --defined-only --extern-only ${OBJECT}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[^\n]*(${namespace}::|DW\\.ref\\.)[^\n]*\n" "" shared "${symbols}")
if(NOT symbols OR shared)
  message(FATAL_ERROR "Symbols outside ${namespace}:\n${shared}")
endif()
