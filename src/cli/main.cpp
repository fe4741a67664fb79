#include "cli/run.hpp"

int main(int argc, char** argv) { return hyperdo::cli::run(argc, argv); }
