#include "plugins/db/load/refusal.h"

#include <stdio.h>

#include "base/buf.h"

/* `words` come before a name, and a name ends at one of `ends`. */
typedef struct phrase {
    const char *words, *ends;
} phrase;

static const phrase subjects[] = {
    {"violates unique constraint \"", "\""},
    {"violates check constraint \"", "\""},
    {"violates foreign key constraint \"", "\""},
    {"violates exclusion constraint \"", "\""},
    {"null value in column \"", "\""},
    {"' for key '", "'"},
    {"Check constraint '", "'"},
    {"CONSTRAINT `", "`"},
    {"' for column '", "'"},
    {"Column '", "'"},
    {"constraint failed: ", ""},
    {"KEY constraint '", "'"},
    {"unique constraint (", ")"},
    {"check constraint (", ")"},
    {"integrity constraint (", ")"},
};

static const phrase codes[] = {{"(SQLSTATE ", ")"}, {"(error ", ")"}};

/* Servers name the constraint after the value, so the last match is theirs. */
static dc_slice find_last(const char *message, const phrase *phrases, size_t count)
{
    dc_slice found = {message, 0};
    for (size_t i = 0; i < count; i++) {
        size_t size = strlen(phrases[i].words);
        for (const char *at = found.data; (at = strstr(at, phrases[i].words)); at++) {
            size_t whole = size + strcspn(at + size, phrases[i].ends);
            size_t lead = strspn(at, "' ");
            found = (dc_slice){at + lead, whole + (at[whole] != '\0') - lead};
        }
    }
    return found;
}

void dc_db_refusal_without_values(const char *message, char *out, size_t size)
{
    dc_slice subject = find_last(message, subjects, DC_COUNT(subjects));
    dc_slice code = find_last(message, codes, DC_COUNT(codes));
    (void)snprintf(out, size, "%.*s%s%.*s", (int)subject.size, subject.data,
                   subject.size > 0 && code.size > 0 ? " " : "", (int)code.size, code.data);
}
