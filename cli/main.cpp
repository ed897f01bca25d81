#include "cli/cli.hpp"
#include "device/helpers.hpp"

int main(int argc, char** argv) {
  voxql::serveOrAllowHelpers(argc, argv);
  voxql::cli::runAndExit(argc, argv);
}
