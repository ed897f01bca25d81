#pragma once

// Include before any ITK header. ITK 5.2's compiler detection knows only the compiler that built it.
#ifdef __clang__
#define ITK_COMPILER_DETECTION_H
#define ITK_NOEXCEPT noexcept
#define ITK_NOEXCEPT_EXPR(condition) noexcept(condition)
#define ITK_DEPRECATED [[deprecated]]
#define ITK_DEPRECATED_MSG(message) [[deprecated(message)]]
#endif
