/* Answers for one row from C. A field with no value is missing.
 *
 *     predict_row service.cauce uso=0.2 importe= antiguedad=11 canal=web segmento=nuevo
 */
#include <cauce/c.h>

#include <stdio.h>
#include <string.h>

static cauce_status set_fields(cauce_predictor* predictor, char** words) {
  for (; *words != NULL; ++words) {
    char* value = strchr(*words, '=');
    if (value != NULL) *value++ = '\0';
    const cauce_status status =
        cauce_set_text(predictor, *words, value != NULL && *value != '\0' ? value : NULL);
    if (status != CAUCE_OK) return status;
  }
  return CAUCE_OK;
}

static void print(const cauce_prediction* prediction, const cauce_description* description) {
  if (prediction->label != NULL) puts(prediction->label);
  for (size_t i = 0; i < prediction->count; ++i) {
    if (i < description->class_count) printf("%s: ", description->labels[i]);
    printf("%.17g\n", prediction->outputs[i]);
  }
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: predict_row MODEL FIELD=VALUE...\n", stderr);
    return 2;
  }
  cauce_model* model = cauce_model_load(argv[1]);
  cauce_predictor* predictor = model != NULL ? cauce_predictor_new(model) : NULL;
  cauce_description description;
  cauce_prediction prediction;
  const int has_failed = predictor == NULL || cauce_model_describe(model, &description) ||
                         set_fields(predictor, argv + 2) || cauce_predict(predictor, &prediction);
  if (has_failed) {
    fprintf(stderr, "error: %s\n", cauce_last_error());
  } else {
    print(&prediction, &description);
  }
  cauce_predictor_free(predictor);
  cauce_model_free(model);
  return has_failed;
}
