#pragma once

namespace voxql {

/// Throws Error if PoCL could not write the files of a program, since it would end the process.
void requireRoomForPocl(bool compiles);

/// Keeps PoCL's folder within its bound, unless the user chose it.
void trimPoclFolder();

}  // namespace voxql
