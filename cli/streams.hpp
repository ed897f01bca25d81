#pragma once

#include <string_view>

#include "voxql/error.hpp"

namespace voxql::cli {

/// Makes a failed write an error in place of a signal, and keeps files off the descriptors of closed streams.
void prepareStreams();

/// Unbuffered. Throws Error with the system's reason.
void writeStandardOutput(std::string_view text);

/// Unbuffered. There is nowhere to report a failure.
void writeStandardError(std::string_view text);
inline void writeError(const Error& error) { writeStandardError("voxql: " + std::string(error.what()) + "\n"); }

/// With "?" for each control character, so that a name can neither break a line nor steer a terminal.
std::string terminalText(std::string_view text);

/// Whether what is written to either ends up in the same terminal, pipe or file.
bool standardStreamsMeet();

}  // namespace voxql::cli
