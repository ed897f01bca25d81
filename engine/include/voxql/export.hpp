#pragma once

#define VOXQL_API __attribute__((visibility("default")))
