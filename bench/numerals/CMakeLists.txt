# Built on demand. See bench/README.md.

add_executable(score_numerals score_numerals.cpp)
target_link_libraries(score_numerals PRIVATE voxmill_text)
