#include "cli/cli.hpp"

int main(int argc, char** argv) { voxql::cli::runAndExit(argc, argv); }
