/// All of the core module: tables, tasks, the contract, pipelines and the model file.
#pragma once

#include <cauce/core/archive.hpp>
#include <cauce/core/categories.hpp>
#include <cauce/core/conformance.hpp>
#include <cauce/core/declarations.hpp>
#include <cauce/core/dense.hpp>
#include <cauce/core/describe.hpp>
#include <cauce/core/error.hpp>
#include <cauce/core/files.hpp>
#include <cauce/core/input_report.hpp>
#include <cauce/core/matrix.hpp>
#include <cauce/core/memo.hpp>
#include <cauce/core/observer.hpp>
#include <cauce/core/parallel.hpp>
#include <cauce/core/pipeline.hpp>
#include <cauce/core/predictor.hpp>
#include <cauce/core/profile.hpp>
#include <cauce/core/progress_bar.hpp>
#include <cauce/core/random.hpp>
#include <cauce/core/registry.hpp>
#include <cauce/core/row_plan.hpp>
#include <cauce/core/sha256.hpp>
#include <cauce/core/spelling.hpp>
#include <cauce/core/version.hpp>

#include <fmt/format.h>  // Prints tables and evaluations.
