/* Predictions from a model file, for C and for any language that can call C.
 *
 *     cauce_model* model = cauce_model_load("service.cauce");
 *     cauce_predictor* predictor = cauce_predictor_new(model);
 *     cauce_prediction prediction;
 *     if (cauce_set_number(predictor, "uso", 0.2) || cauce_predict(predictor, &prediction))
 *       puts(cauce_last_error());
 *
 * No exception leaves these functions. One that fails returns null, or a status other than CAUCE_OK. Texts
 * are UTF-8. Threads may share a model, and each has its own predictor. */
#ifndef CAUCE_C_H
#define CAUCE_C_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A loaded model. */
typedef struct cauce_model cauce_model;
/** One thread's row. It keeps its model alive. */
typedef struct cauce_predictor cauce_predictor;

/** How a call ended. */
typedef enum cauce_status {
  CAUCE_OK = 0,
  CAUCE_BAD_ROW = 1,  /**< A field is absent, mistyped or unusable. The row is forgotten. */
  CAUCE_BAD_CALL = 2, /**< An argument is null or out of range, or the model cannot do that. */
  CAUCE_FAILED = 3    /**< Anything else, such as too little memory. */
} cauce_status;

/** What a model reads and gives. The texts last as long as the model. */
typedef struct cauce_description {
  size_t field_count;
  const char* const* field_names;
  const char* const* field_types; /**< "number", "integer", "category", "timestamp" or "one_hot". */
  size_t class_count;             /**< 0 unless it is a classifier. */
  const char* const* labels;
} cauce_description;

/** The answer for a row. It is valid until the predictor's next row ends. */
typedef struct cauce_prediction {
  const char* label; /**< The class that a classifier picks, or else null. */
  size_t count;
  const double* outputs; /**< Each class's probability, a regressor's number, or a transformer's features. */
} cauce_prediction;

/** A row's output as a baseline plus contributions. It is valid until the predictor explains another. */
typedef struct cauce_explanation {
  int is_score; /**< Whether they add up to a class's score, and not its probability. */
  double baseline;
  size_t count;
  const char* const* columns;
  const double* contributions;
} cauce_explanation;

/** How often the answered rows had something new in one field. */
typedef struct cauce_novelties {
  uint64_t rows;
  uint64_t new_levels;
  uint64_t missing;
  uint64_t out_of_range;
} cauce_novelties;

/** The library's version, as "major.minor.patch". */
const char* cauce_version(void);
/** Why this thread's last failed call failed. It is valid until another fails. */
const char* cauce_last_error(void);

/** Reads a model file made of the built-in steps. */
cauce_model* cauce_model_load(const char* path);
/** Frees a model, or does nothing with null. */
void cauce_model_free(cauce_model* model);
/** Describes a model. */
cauce_status cauce_model_describe(const cauce_model* model, cauce_description* out);

/** Makes a predictor with no field set. */
cauce_predictor* cauce_predictor_new(const cauce_model* model);
/** Frees a predictor, or does nothing with null. */
void cauce_predictor_free(cauce_predictor* predictor);

/** Each sets a field. NaN and a null text are missing, and a time is a text in ISO 8601. */
cauce_status cauce_set_number(cauce_predictor* predictor, const char* name, double value);
cauce_status cauce_set_integer(cauce_predictor* predictor, const char* name, int64_t value);
cauce_status cauce_set_text(cauce_predictor* predictor, const char* name, const char* value);
cauce_status cauce_set_missing(cauce_predictor* predictor, const char* name);
/** Starts a new row with the members of a JSON object of `size` bytes. */
cauce_status cauce_set_json(cauce_predictor* predictor, const char* object, size_t size);
/** Forgets the fields set so far. */
cauce_status cauce_clear(cauce_predictor* predictor);

/** Answers the row, and ends it. */
cauce_status cauce_predict(cauce_predictor* predictor, cauce_prediction* out);
/** Explains the row, and ends it. A null `label` stands for the class that the model picks. */
cauce_status cauce_explain(cauce_predictor* predictor, const char* label, cauce_explanation* out);
/** The counts of one field. Any thread may ask. */
cauce_status cauce_count_novelties(const cauce_predictor* predictor, const char* name, cauce_novelties* out);

#ifdef __cplusplus
}
#endif

#endif
