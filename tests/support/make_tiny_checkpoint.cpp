#include <cstdio>

#include "support/tiny_checkpoint.h"

int main(int count, char** arguments) {
  if (count != 2 && count != 3) {
    std::fputs("Usage: make_tiny_checkpoint FOLDER [tdt|rnnt|ctc]\n", stderr);
    return 2;
  }
  voxmill::test::write_tiny_checkpoint(arguments[1], count == 3 ? arguments[2] : "tdt");
}
