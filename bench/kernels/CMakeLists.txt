# Built on demand, by bench/kernel, bench/host and bench/onednn.

add_executable(time_kernels time_kernels.cpp real_shapes.cpp)
target_link_libraries(time_kernels PRIVATE voxmill_lab)

if(TARGET voxmill_audio)
  add_executable(time_host time_host.cpp)
  target_link_libraries(time_host PRIVATE voxmill_audio)
endif()

set(VOXMILL_ONEDNN "" CACHE PATH "The folder that holds oneDNN 3's include and lib, for bench/onednn")
if(VOXMILL_ONEDNN)
  add_executable(beside_onednn beside_onednn.cpp own_forms.cpp onednn_forms.cpp)
  target_include_directories(beside_onednn SYSTEM PRIVATE ${VOXMILL_ONEDNN}/include)
  target_link_libraries(beside_onednn PRIVATE voxmill_lab ${VOXMILL_ONEDNN}/lib/libdnnl.so)
  # It comes with a newer C++ library than the system's, which it finds for itself when it runs.
  target_link_options(beside_onednn PRIVATE LINKER:--allow-shlib-undefined)
  # So that the plain loops around oneDNN are vectorised, as its own are.
  set_source_files_properties(onednn_forms.cpp own_forms.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
endif()
