#include <cstdio>

#include "support/tiny_checkpoint.h"

int main(int count, char** arguments) {
  if (count != 2 && count != 3) {
    std::fputs("Usage: make_tiny_checkpoint FOLDER [tdt|unsure-tdt|rnnt|ctc|whisper|bert|campplus]\n", stderr);
    return 2;
  }
  const std::string kind = count == 3 ? arguments[2] : "tdt";
  if (kind == "whisper") {
    voxmill::test::write_tiny_whisper(arguments[1]);
  } else if (kind == "bert") {
    voxmill::test::write_tiny_bert(arguments[1]);
  } else if (kind == "campplus") {
    voxmill::test::write_tiny_campplus(arguments[1]);
  } else {
    voxmill::test::write_tiny_checkpoint(arguments[1], kind);
  }
}
