/// Preprocessing, classic estimators, metrics and splits. It needs neither LibTorch nor Arrow.
#pragma once

#include <cauce/core.hpp>
#include <cauce/tabular/boosting.hpp>
#include <cauce/tabular/builtin_steps.hpp>
#include <cauce/tabular/column_transformer.hpp>
#include <cauce/tabular/cross_validation.hpp>
#include <cauce/tabular/decision_tree.hpp>
#include <cauce/tabular/dense_network.hpp>
#include <cauce/tabular/derived_features.hpp>
#include <cauce/tabular/distributions.hpp>
#include <cauce/tabular/dummy.hpp>
#include <cauce/tabular/encoders.hpp>
#include <cauce/tabular/evaluate.hpp>
#include <cauce/tabular/folds.hpp>
#include <cauce/tabular/forest.hpp>
#include <cauce/tabular/imputer.hpp>
#include <cauce/tabular/linear.hpp>
#include <cauce/tabular/neighbors.hpp>
#include <cauce/tabular/protocol.hpp>
#include <cauce/tabular/reduction.hpp>
#include <cauce/tabular/running_evaluation.hpp>
#include <cauce/tabular/scalers.hpp>
#include <cauce/tabular/standard_pipelines.hpp>
#include <cauce/tabular/svm.hpp>
#include <cauce/tabular/wrappers.hpp>
