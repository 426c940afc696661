/* Errors. The failing site gives the cause, callers add where, and the top prints once. */
#ifndef DC_BASE_ERROR_H
#define DC_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#define DC_MUST_CHECK __attribute__((warn_unused_result))
#define DC_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
/* For the parts of a kernel's loop. */
#define DC_INLINE static inline __attribute__((always_inline))
#define DC_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef enum dc_code {
    DC_OK = 0,
    DC_ERR_MEMORY,
    DC_ERR_IO,
    DC_ERR_CONFIG,      /* the job is wrong */
    DC_ERR_DATA,        /* values that the job does not allow */
    DC_ERR_CORRUPT,     /* bytes that break their format or protocol */
    DC_ERR_LIMIT,       /* past a stated limit of size or nesting */
    DC_ERR_UNSUPPORTED, /* refused by name */
    DC_ERR_NOT_FOUND,
    DC_ERR_EXISTS,
    DC_ERR_DENIED,
    /* Three failures that may pass. They differ in what the other side may have stored. */
    DC_ERR_TRANSIENT,    /* nothing was stored, so the same request may be sent again */
    DC_ERR_IN_DOUBT,     /* the request may have taken effect: look before sending it again */
    DC_ERR_DISCONNECTED, /* the connection is lost, with what it had not committed, or refused */
    DC_ERR_CANCELLED,
    DC_ERR_USAGE, /* the command line is wrong */
} dc_code;

/* Functions return dc_status, which callers must look at. Variables hold a dc_code. */
#define dc_status DC_MUST_CHECK dc_code

/* Fixed storage, so that it works when memory has run out. Longer text is cut. */
typedef struct dc_error {
    dc_code code;
    char message[1024];
    char context[1024];
    char hint[512];
} dc_error;

/* Returns a failure to the caller. Only for places that have nothing to release. */
#define DC_TRY(call)                                                                               \
    do {                                                                                           \
        dc_code dc_try_code = (call);                                                              \
        if (dc_try_code != DC_OK) return dc_try_code;                                              \
    } while (0)

void dc_error_set(dc_error *err, dc_code code, const char *format, ...) DC_PRINTF(3);
void dc_error_set_errno(dc_error *err, int number, const char *format, ...) DC_PRINTF(3);

/* Each starts a new error and yields its code. They are macros so that the compiler sees that a
 * failure is never DC_OK. Messages are lower case with no full stop. */
#define dc_fail(err, code, ...) (dc_error_set((err), (code), __VA_ARGS__), dc_failure(code))
#define dc_fail_memory(err) dc_fail((err), DC_ERR_MEMORY, "out of memory")
/* Appends the system's text for `number`, and picks the code from it. */
#define dc_fail_errno(err, number, ...)                                                            \
    (dc_error_set_errno((err), (number), __VA_ARGS__), dc_failure((err)->code))

static inline dc_code dc_failure(dc_code code)
{
    return code == DC_OK ? DC_ERR_IO : code;
}

/* Whether work that is harmless to repeat may succeed on a new connection. */
static inline bool dc_failure_may_pass(dc_code code)
{
    return code == DC_ERR_TRANSIENT || code == DC_ERR_IN_DOUBT || code == DC_ERR_DISCONNECTED;
}

void dc_error_add_context(dc_error *err, const char *format, ...) DC_PRINTF(2);
void dc_error_set_hint(dc_error *err, const char *format, ...) DC_PRINTF(2);

/* Each adds to the current error and yields its code. Places go from the innermost outwards. A
 * hint is a whole sentence, and the first one given stays. */
#define dc_error_context(err, ...)                                                                 \
    (dc_error_add_context((err), __VA_ARGS__), dc_failure((err)->code))
#define dc_error_hint(err, ...) (dc_error_set_hint((err), __VA_ARGS__), dc_failure((err)->code))

#endif
