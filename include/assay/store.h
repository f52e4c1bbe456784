#pragma once

/** @file
   <assay/store.hpp> for C, with the same rules: every rank makes every call, and all get the same status.
   Options may be null. So may a pointer for a new node, if it is not wanted. */

// NOLINTBEGIN(modernize-*)
#include <assay/types.h>

/** A file, group or dataset. */
typedef struct assay_node assay_node;

/** How the values of contiguous datasets move, as in `assay::Strategy`. */
typedef enum assay_strategy { ASSAY_AUTO, ASSAY_INDEPENDENT, ASSAY_COLLECTIVE } assay_strategy;
/** Whether an existing file may be changed. */
typedef enum assay_access { ASSAY_READ_ONLY, ASSAY_READ_WRITE } assay_access;

/** The members mean what they do in `assay::StoreOptions`. Set `size` to the size of the struct. */
typedef struct assay_store_options {
  size_t size;
  const assay_ranks* ranks;
  assay_strategy strategy;
  int add_h5_suffix;
  int file_attributes_as_datasets;
  int sync;
  /** Keys and values in turn, then null. */
  const char* const* hints;
} assay_store_options;

/** The members mean what they do in `assay::DatasetOptions`. Set `size` to the size of the struct. */
typedef struct assay_dataset_options {
  size_t size;
  const char* description;
  /** A length for each axis, or null. */
  const int64_t* chunk;
  int gzip_level;
} assay_dataset_options;

/** One of a rank's blocks. Writing does not change `data`. */
typedef struct assay_block {
  void* data;
  const assay_layout* layout;
} assay_block;

/** A whole array, in C order. The caller frees `values` with free(). */
typedef struct assay_values {
  int rank;
  int64_t shape[32];
  void* values;
} assay_values;

/** Starts a new file, which gets its name only when it is closed. */
ASSAY_C_API assay_status assay_store_create(const char* path, const assay_store_options* options,
                                            assay_node** file, assay_error* error);
/** Opens an existing file. Changes are made in place. */
ASSAY_C_API assay_status assay_store_open(const char* path, assay_access access,
                                          const assay_store_options* options, assay_node** file,
                                          assay_error* error);
/** Finishes the file and releases `file`, even if that fails. */
ASSAY_C_API assay_status assay_store_close(assay_node* file, assay_error* error);
/** Frees a node, and involves no other rank. Takes null. A new file that is never closed is discarded. */
ASSAY_C_API void assay_node_release(assay_node* node);

/** Makes a group, and any missing groups on its path. A group that exists is kept. */
ASSAY_C_API assay_status assay_create_group(const assay_node* parent, const char* name,
                                            const char* description, assay_node** group, assay_error* error);
/** Fails if there is no such group. */
ASSAY_C_API assay_status assay_open_group(const assay_node* parent, const char* name, assay_node** group,
                                          assay_error* error);
/** Replaces a dataset of that name. The new one reads as zeros until it is written. */
ASSAY_C_API assay_status assay_create_dataset(const assay_node* parent, const char* name, assay_type type,
                                              int rank, const int64_t* shape,
                                              const assay_dataset_options* options, assay_node** dataset,
                                              assay_error* error);

/** These four give ASSAY_ABSENT, and no error, if there is no such thing. A negative `rank` accepts any
 * shape.
 */
ASSAY_C_API assay_status assay_open_dataset(const assay_node* parent, const char* name, int rank,
                                            const int64_t* shape, assay_node** dataset, assay_error* error);
ASSAY_C_API assay_status assay_first_dataset(const assay_node* parent, assay_node** dataset,
                                             assay_error* error);
ASSAY_C_API assay_status assay_find(const assay_node* parent, const char* name, assay_error* error);
ASSAY_C_API assay_status assay_remove(const assay_node* parent, const char* name, assay_error* error);

/** These involve no other rank. They give -1 or ASSAY_NO_TYPE where there is no answer. */
ASSAY_C_API const char* assay_node_path(const assay_node* node);
ASSAY_C_API int assay_dataset_rank(const assay_node* dataset);
ASSAY_C_API int64_t assay_dataset_length(const assay_node* dataset, int axis);
ASSAY_C_API assay_type assay_dataset_type(const assay_node* dataset);

/** `type` is that of the memory. With a null layout, rank 0 writes the whole array, and every rank reads it.
 */
ASSAY_C_API assay_status assay_write(const assay_node* dataset, assay_type type, const void* data,
                                     const assay_layout* layout, assay_error* error);
ASSAY_C_API assay_status assay_read(const assay_node* dataset, assay_type type, void* data,
                                    const assay_layout* layout, assay_error* error);
/** As `assay_write`, with any number of blocks from each rank. No two may own the same cell. */
ASSAY_C_API assay_status assay_write_blocks(const assay_node* dataset, assay_type type, size_t count,
                                            const assay_block* blocks, assay_error* error);
/** As `assay_read`, with any number of blocks on each rank. They may overlap. */
ASSAY_C_API assay_status assay_read_blocks(const assay_node* dataset, assay_type type, size_t count,
                                           const assay_block* blocks, assay_error* error);
/** Reads the whole array into new memory, on every rank. */
ASSAY_C_API assay_status assay_read_all(const assay_node* dataset, assay_type type, assay_values* values,
                                        assay_error* error);

/** These two replace an attribute of the same name, with rank 0's value. */
ASSAY_C_API assay_status assay_set_text_attribute(const assay_node* owner, const char* name, const char* text,
                                                  assay_error* error);
ASSAY_C_API assay_status assay_set_attribute(const assay_node* owner, const char* name, assay_type type,
                                             int rank, const int64_t* shape, const void* values,
                                             assay_error* error);
/** These two give ASSAY_ABSENT if there is no such attribute. The caller frees `text` with free(). */
ASSAY_C_API assay_status assay_get_text_attribute(const assay_node* owner, const char* name, char** text,
                                                  assay_error* error);
ASSAY_C_API assay_status assay_get_attribute(const assay_node* owner, const char* name, assay_type type,
                                             assay_values* values, assay_error* error);
// NOLINTEND(modernize-*)
