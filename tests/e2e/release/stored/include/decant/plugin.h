/* The interface of decant's outside plugins. SPDX-License-Identifier: Apache-2.0
 *
 * A plugin is NAME.so, which defines decant_plugin_descriptor and links nothing of decant's. Rows
 * cross as record batches of the Arrow C Data Interface: a struct with a child per column.
 * docs/plugins.md lists their formats.
 *
 * Functions that return int return 0, or what call->fail returned. One that fails frees what it
 * made: decant then reads and releases none of its results. Text that decant passes as an argument
 * lasts until the function returns.
 *
 * Tasks run in several threads, and perhaps in other processes than the one that plans and commits,
 * so `self` must not change after configure. Each source and sink is used by one thread at a time.
 */
#ifndef DECANT_PLUGIN_H
#define DECANT_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any change to this file's layouts or meanings takes a new number. */
#define DECANT_PLUGIN_ABI 1

/* Arrow's specification fixes these definitions and their guard. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

/* decant's side of one call into the plugin, for that thread and until that call returns. decant
 * copies the text that it is given. */
typedef struct decant_call decant_call;
struct decant_call {
    /* In configure: the value of one of the plugin's options, or NULL. A string is given as it is,
     * and anything else as JSON. The text lasts as long as `self`. */
    const char *(*option)(decant_call *call, const char *name);
    /* In plan: adds a task. `split` is UTF-8 that holds no secret, and is passed to open. */
    void (*add_split)(decant_call *call, const char *split);
    /* In next and write: makes a row of this batch dirty. `column` is -1 for the whole row. */
    void (*reject)(decant_call *call, int64_t row, int64_t column, const char *reason);
    /* Both mask the job's secrets. fail returns a number other than 0. */
    __attribute__((format(printf, 2, 3))) int (*fail)(decant_call *call, const char *format, ...);
    __attribute__((format(printf, 2, 3))) void (*warn)(decant_call *call, const char *format, ...);
    /* Other than 0 once the job is stopping. Long waits should ask, and fail. */
    int (*cancelled)(decant_call *call);
};

typedef struct decant_reader {
    /* Optional: without it there is one split, "". `wanted` is how many would suit the job. The
     * splits must hold each row once, whenever and wherever they are read. */
    int (*plan)(decant_call *call, const void *self, size_t wanted);
    /* Fills `schema`, which decant releases. */
    int (*open)(decant_call *call, const void *self, const char *split, struct ArrowSchema *schema,
                void **source);
    /* Fills `batch`, of any length, or leaves it alone at the end. decant releases it before it
     * calls next or close, so its buffers may be reused. */
    int (*next)(decant_call *call, void *source, struct ArrowArray *batch);
    /* Follows each open that succeeded. */
    void (*close)(void *source);
} decant_reader;

/* `run` and `attempt` are unique ids, fit for file names. A writer with a commit is staged: readers
 * see no row until then, so decant may run a task twice, resume the job or spread it. */
typedef struct decant_writer {
    /* Optional. Once in a run, before its tasks. */
    int (*prepare)(decant_call *call, const void *self, const char *run);
    /* Starts an attempt at a task. `schema` is the job's "column" list. decant releases it, and
     * each batch, after the call, unless the plugin has moved or released it. */
    int (*open)(decant_call *call, const void *self, const char *run, const char *attempt,
                struct ArrowSchema *schema, void **sink);
    /* Takes each row, or rejects it. */
    int (*write)(decant_call *call, void *sink, struct ArrowArray *batch);
    /* Makes the attempt's rows durable. */
    int (*finish)(decant_call *call, void *sink);
    /* Follows each open that succeeded. Without a finish, the attempt has failed. */
    void (*close)(void *sink);
    /* Optional. Publishes these attempts, one for each task in order, and drops the run's others.
     * If it fails, decant reports that no row was written, so it should publish all or none. It may
     * be called again, even after it has done its work, and must then double nothing. */
    int (*commit)(decant_call *call, const void *self, const char *run, const char *const *attempts,
                  size_t count);
    /* Optional. The run is given up: drops what it has staged, and leaves what is published. It may
     * follow any other call, a commit too, and come twice. Attempts may still run elsewhere. */
    void (*abort)(decant_call *call, const void *self, const char *run);
} decant_writer;

#define DECANT_OPTION_REQUIRED 1u
#define DECANT_OPTION_SECRET 2u /* masked in the log and the receipt */

typedef struct decant_option {
    const char *name;
    uint32_t flags;
    const char *help;
} decant_option;

typedef struct decant_plugin {
    uint32_t abi; /* DECANT_PLUGIN_ABI; the first member in every version */
    const char *summary;
    const decant_option *options; /* ends with a NULL name; may be NULL */
    /* Checks the options, and reaches no file or server. */
    int (*configure)(decant_call *call, void **self);
    /* Optional. Follows a configure that succeeded. */
    void (*release)(void *self);
    /* One of these is set. */
    const decant_reader *reader;
    const decant_writer *writer;
} decant_plugin;

__attribute__((visibility("default"))) extern const decant_plugin decant_plugin_descriptor;

#ifdef __cplusplus
}
#endif

#endif
