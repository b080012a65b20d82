/// Reading and writing tables.
#pragma once

#include <cauce/core.hpp>
#include <cauce/io/csv.hpp>
