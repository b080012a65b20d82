/// Reading and writing tables.
#pragma once

#include <cauce/core.hpp>
#include <cauce/io/arrow.hpp>
#include <cauce/io/csv.hpp>
#include <cauce/io/read.hpp>
#include <cauce/io/write.hpp>
