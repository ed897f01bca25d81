#pragma once

#include "voxql/session.hpp"
#include "voxql/version.hpp"
