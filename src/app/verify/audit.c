#include "app/verify/audit.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "app/verify/columns.h"
#include "engine/balance.h"
#include "engine/testimony.h"
#include "types/names.h"

/* What was read of a split, and then of all splits of its table or query. */
typedef struct account {
    dc_testimony testimony;
    int64_t rows;
    dc_sum **sums;     /* one for each column of the testimony */
    size_t *positions; /* of those among the source's columns */
    dc_arena arena;
    struct account *next;
} account;

/* One of the source's columns, over all its tables. */
typedef struct column_total {
    const char *name;
    dc_sum *sum;      /* of the servers' exact totals */
    size_t exact;     /* how many subjects gave one */
    size_t confirmed; /* how many gave a total of any kind, which the rows had too */
    bool is_decimal;
} column_total;

struct dc_audit {
    const dc_copy *copy;
    const char *label;
    bool reads_back;
    dc_reader reader;
    dc_copy audited;

    pthread_mutex_t lock; /* over all below */
    dc_findings *findings;
    account *open_accounts; /* of subjects that have several splits */
    dc_buf columns;         /* of column_total */
    const char *witness;
    size_t subjects, confirmed_subjects;
    int64_t confirmed_rows;
    bool unwitnessed; /* some rows are */
    dc_buf text;
    dc_arena arena;
};

typedef struct audited_source {
    dc_source base;
    dc_source_ops ops;
    dc_audit *audit;
    dc_source *inner;
    account *account; /* NULL after the last row */
    bool is_part;
} audited_source;

static void free_account(account *a)
{
    if (!a) return;
    for (size_t i = 0; a->sums && i < a->testimony.width; i++) dc_sum_free(a->sums[i]);
    dc_arena_release(&a->testimony.arena);
    dc_arena_release(&a->arena);
    free(a);
}

static column_total *column_at(const dc_audit *audit, size_t position)
{
    return &DC_BUF_ITEMS(&audit->columns, column_total)[position];
}

static size_t width_of(const dc_audit *audit)
{
    return DC_BUF_COUNT(&audit->columns, column_total);
}

/* The text is valid until the next call. */
static dc_status print_sum(dc_audit *audit, dc_sum *sum, const char **out, dc_error *err)
{
    audit->text.size = 0;
    DC_TRY(dc_sum_print(sum, &audit->text, err));
    *out = dc_buf_text(&audit->text);
    return DC_OK;
}

static dc_status judge_column(dc_audit *audit, const account *a, size_t index, dc_error *err)
{
    const dc_testimony *said = &a->testimony;
    const dc_testified_column *column = &said->columns[index];
    column_total *total = column_at(audit, a->positions[index]);
    const char *read;
    if (!column->total) return DC_OK;
    DC_TRY(print_sum(audit, a->sums[index], &read, err));
    bool concealed = dc_job_conceals(audit->copy->job, a->positions[index]);
    if (!dc_totals_agree(read, column->total))
        return dc_findings_add(audit->findings, DC_FOUND_MISREAD, err,
                               "%s totals %s as %s, but decant read %s: %s", said->witness,
                               column->name, concealed ? DC_LOG_MASK : column->total,
                               concealed ? DC_LOG_MASK : read, said->subject);
    total->confirmed++;
    if (column->kind != DC_TOTAL_EXACT) return DC_OK;
    total->exact++;
    return dc_sum_add_text(total->sum, dc_slice_of(column->total), false, err);
}

static dc_status judge(dc_audit *audit, const account *a, dc_error *err)
{
    const dc_testimony *said = &a->testimony;
    audit->subjects++;
    DC_TRY(dc_name_other_columns(audit->copy, audit->reads_back, said->other_columns,
                                 audit->findings, err));
    if (said->refusal || !said->counted)
        DC_TRY(dc_findings_add(audit->findings, DC_FOUND_DOUBT, err, "%s gave no %s of %s: %s",
                               said->witness, said->counted ? "totals" : "count", said->subject,
                               said->refusal ? said->refusal : "it was not asked"));
    if (!said->counted) return DC_OK;
    if (said->rows != a->rows)
        return dc_findings_add(audit->findings, DC_FOUND_MISREAD, err,
                               "%s counts %" PRId64 " rows, but decant read %" PRId64 ": %s",
                               said->witness, said->rows, a->rows, said->subject);
    bool same_witness = !audit->witness || strcmp(audit->witness, said->witness) == 0;
    audit->witness = same_witness ? said->witness : "each server";
    audit->confirmed_subjects++;
    audit->confirmed_rows += said->rows;
    for (size_t i = 0; i < said->width; i++) DC_TRY(judge_column(audit, a, i, err));
    return DC_OK;
}

static dc_status merge(dc_audit *audit, account *into, account *part, dc_error *err)
{
    if (into->testimony.width != part->testimony.width)
        return dc_fail(err, DC_ERR_DATA, "the columns of %s changed while it was read",
                       part->testimony.subject);
    into->rows += part->rows;
    for (size_t i = 0; i < part->testimony.width; i++) {
        const char *sum;
        DC_TRY(print_sum(audit, part->sums[i], &sum, err));
        DC_TRY(dc_sum_add_text(into->sums[i], dc_slice_of(sum), false, err));
    }
    if (!part->testimony.counted && !part->testimony.refusal) return DC_OK;
    dc_testimony without_figures = into->testimony;
    into->testimony = part->testimony;
    part->testimony = without_figures;
    return DC_OK;
}

static dc_status close_account_take(dc_audit *audit, account *a, bool is_part, dc_error *err)
{
    account *whole = is_part ? audit->open_accounts : NULL;
    while (whole && strcmp(whole->testimony.subject, a->testimony.subject) != 0)
        whole = whole->next;
    if (is_part && !whole) {
        a->next = audit->open_accounts;
        audit->open_accounts = a;
        return DC_OK;
    }
    dc_code st = whole ? merge(audit, whole, a, err) : judge(audit, a, err);
    free_account(a);
    return st;
}

static dc_status next(dc_source *source, size_t max_rows, dc_batch *out, dc_notes *notes,
                      dc_error *err)
{
    audited_source *self = (audited_source *)source;
    dc_code st = self->inner->ops->next(self->inner, max_rows, out, notes, err);
    source->name = self->inner->name;
    source->file_bytes = self->inner->file_bytes;
    account *a = self->account;
    if (st != DC_OK || !a) return st;

    a->rows += (int64_t)out->rows;
    for (size_t i = 0; out->rows > 0 && i < a->testimony.width; i++)
        DC_TRY(dc_total_add(a->testimony.columns[i].kind, out->columns[a->positions[i]], a->sums[i],
                            err));
    if (out->rows > 0) return DC_OK;
    self->account = NULL;
    pthread_mutex_lock(&self->audit->lock);
    st = close_account_take(self->audit, a, self->is_part || a->testimony.is_part, err);
    pthread_mutex_unlock(&self->audit->lock);
    return st;
}

static dc_status position_base(dc_source *source, uint64_t *out, dc_error *err)
{
    dc_source *inner = ((audited_source *)source)->inner;
    return inner->ops->position_base(inner, out, err);
}

static void free_source(dc_source *source)
{
    audited_source *self = (audited_source *)source;
    dc_source_free(self->inner);
    free_account(self->account);
    free(self);
}

/* A reader may have put the columns in the order of its first table. */
static size_t position_of(const dc_schema *schema, const char *name, size_t index)
{
    for (size_t step = 0; step < schema->count; step++) {
        size_t position = (index + step) % schema->count;
        const char *own = schema->fields[position].name;
        if (own && strcmp(own, name) == 0) return position;
    }
    return index;
}

static dc_status start_account(account *a, const dc_schema *schema, dc_error *err)
{
    size_t width = a->testimony.width;
    a->sums = (dc_sum **)dc_arena_alloc(&a->arena, width, sizeof *a->sums);
    a->positions = dc_arena_alloc(&a->arena, width, sizeof *a->positions);
    if (!a->sums || !a->positions) return dc_fail_memory(err);
    for (size_t i = 0; i < width; i++) {
        a->positions[i] = position_of(schema, a->testimony.columns[i].name, i);
        DC_TRY(dc_sum_new(&a->sums[i], err));
    }
    return DC_OK;
}

/* A column with no name gets an empty one, which matches nothing. */
static dc_status list_names(const dc_schema *schema, dc_arena *arena, dc_strings *out,
                            dc_error *err)
{
    *out = (dc_strings){(const char **)dc_arena_alloc(arena, schema->count, sizeof(char *)),
                        schema->count};
    if (!out->items) return dc_fail_memory(err);
    for (size_t i = 0; i < schema->count; i++)
        out->items[i] = schema->fields[i].name ? schema->fields[i].name : "";
    return DC_OK;
}

/* A job may list debit and credit in one order for its reader, and in the other for its writer. */
static dc_status note_crossings(dc_audit *audit, const dc_schema *schema, dc_arena *scratch,
                                dc_error *err)
{
    dc_strings read, written;
    const size_t *order;
    DC_TRY(list_names(schema, scratch, &read, err));
    DC_TRY(list_names(&audit->copy->target.schema, scratch, &written, err));
    dc_code st = dc_names_order(read, written, scratch, &order, err);
    if (st == DC_ERR_MEMORY || (st == DC_OK && !order)) return st;
    for (size_t i = 0; i < read.count; i++) {
        if (!*read.items[i] || strcasecmp(read.items[i], written.items[i]) == 0) continue;
        size_t own = 0;
        while (own < written.count && strcasecmp(read.items[i], written.items[own]) != 0) own++;
        if (own < written.count)
            DC_TRY(dc_findings_add(audit->findings, DC_FOUND_DEPARTURE, err,
                                   "the job puts %s into %s, though the target has a column %s",
                                   read.items[i], written.items[i], written.items[own]));
    }
    return DC_OK;
}

static dc_status note_columns(dc_audit *audit, const dc_schema *schema, dc_error *err)
{
    if (!audit->reads_back) {
        dc_arena scratch = {0};
        dc_code st = note_crossings(audit, schema, &scratch, err);
        dc_arena_release(&scratch);
        DC_TRY(st);
    }
    for (size_t i = width_of(audit); i < schema->count; i++) {
        DC_TRY(dc_buf_append(&audit->columns, &(column_total){0}, sizeof(column_total), err));
        column_total *total = column_at(audit, i);
        const char *name = schema->fields[i].name;
        total->name = name ? dc_arena_copy(&audit->arena, dc_slice_of(name))
                           : dc_copy_column_name(audit->copy, schema, i, &audit->arena);
        DC_TRY(total->name ? dc_sum_new(&total->sum, err) : dc_fail_memory(err));
    }
    for (size_t i = 0; i < schema->count; i++) {
        dc_kind kind = schema->fields[i].type->kind;
        column_at(audit, i)->is_decimal |= kind == DC_DECIMAL || kind == DC_NUMERIC;
    }
    return DC_OK;
}

static dc_status open_inner(audited_source *self, const dc_context *ctx, json_object *split,
                            dc_error *err)
{
    const dc_copy *copy = self->audit->copy;
    if (!copy->reader->open_witnessed)
        return copy->reader->open(copy->source.self, ctx, split, &self->inner, err);
    self->account = calloc(1, sizeof *self->account);
    if (!self->account) return dc_fail_memory(err);
    DC_TRY(copy->reader->open_witnessed(copy->source.self, ctx, split, &self->account->testimony,
                                        &self->inner, err));
    if (self->account->testimony.witness)
        return start_account(self->account, &self->inner->schema, err);
    free_account(self->account);
    self->account = NULL;
    return DC_OK;
}

static dc_status open_split(void *user, const dc_context *ctx, json_object *split, dc_source **out,
                            dc_error *err)
{
    dc_audit *audit = user;
    audited_source *self = calloc(1, sizeof *self);
    if (!self) return dc_fail_memory(err);
    *self = (audited_source){.audit = audit, .is_part = dc_json_int(split, "part") > 0};
    dc_code st = open_inner(self, ctx, split, err);
    if (st == DC_OK) {
        pthread_mutex_lock(&audit->lock);
        audit->unwitnessed |= !self->account;
        st = note_columns(audit, &self->inner->schema, err);
        pthread_mutex_unlock(&audit->lock);
    }
    if (st != DC_OK) {
        free_source(&self->base);
        return st;
    }
    self->ops =
        (dc_source_ops){.next = next,
                        .position_base = self->inner->ops->position_base ? position_base : NULL,
                        .free = free_source};
    self->base = *self->inner;
    self->base.ops = &self->ops;
    *out = &self->base;
    return DC_OK;
}

dc_status dc_audit_new(const dc_copy *copy, const char *label, bool reads_back,
                       dc_findings *findings, dc_audit **out, dc_error *err)
{
    dc_audit *audit = malloc(sizeof *audit);
    if (!audit) return dc_fail_memory(err);
    *audit = (dc_audit){.copy = copy,
                        .label = label,
                        .reads_back = reads_back,
                        .reader = {.plugin = copy->reader->plugin,
                                   .input = copy->reader->input,
                                   .open = open_split},
                        .audited = *copy,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .findings = findings};
    audit->audited.reader = &audit->reader;
    audit->audited.source.self = audit;
    *out = audit;
    return DC_OK;
}

void dc_audit_free(dc_audit *audit)
{
    if (!audit) return;
    for (account *a = audit->open_accounts, *following; a; a = following) {
        following = a->next;
        free_account(a);
    }
    for (size_t i = 0; i < width_of(audit); i++) dc_sum_free(column_at(audit, i)->sum);
    dc_buf_release(&audit->columns);
    dc_buf_release(&audit->text);
    dc_arena_release(&audit->arena);
    pthread_mutex_destroy(&audit->lock);
    free(audit);
}

const dc_copy *dc_audit_copy(const dc_audit *audit)
{
    return &audit->audited;
}

/* The server's total must be what is written plus all that the engine says it left out. This holds
 * the casts to the server's word too. */
static dc_status follow_total(dc_audit *audit, size_t position, const dc_column_tally *tally,
                              dc_error *err)
{
    const column_total *column = column_at(audit, position);
    const dc_type *written = dc_copy_target_field(audit->copy, position).type;
    const char *theirs = NULL, *ours = NULL;
    if (dc_job_conceals(audit->copy->job, position)) return DC_OK;
    if (column->exact > 0 && column->exact == audit->subjects)
        DC_TRY(print_sum(audit, column->sum, &theirs, err));
    if (column->is_decimal && written && dc_kind_is_real(written->kind) && !audit->reads_back)
        return dc_findings_add(audit->findings, DC_FOUND_DEPARTURE, err,
                               "%s is exact in the source%s%s, but floating point in the target",
                               column->name, theirs ? ", with the total " : "",
                               theirs ? theirs : "");
    if (!theirs || !tally->sum) return DC_OK;
    DC_TRY(dc_balance_source_total(tally, &audit->arena, &ours, err));
    if (dc_totals_agree(ours, theirs)) return DC_OK;
    return dc_findings_add(audit->findings, DC_FOUND_MISREAD, err,
                           "%s totals %s in the %s as %s, but decant accounts for %s",
                           audit->witness, column->name, audit->label, theirs, ours);
}

static dc_status state_evidence(dc_audit *audit, dc_error *err)
{
    dc_buf *names = &audit->text;
    names->size = 0;
    for (size_t i = 0; i < width_of(audit); i++)
        if (column_at(audit, i)->confirmed == audit->subjects)
            DC_TRY(dc_buf_printf(names, err, "%s%s", names->size ? ", " : ", and the total of ",
                                 column_at(audit, i)->name));
    return dc_findings_add(audit->findings, DC_FOUND_EVIDENCE, err,
                           "%s confirms the %s's %" PRId64 " row%s%s", audit->witness, audit->label,
                           audit->confirmed_rows, audit->confirmed_rows == 1 ? "" : "s",
                           dc_buf_text(names));
}

dc_status dc_audit_finish(dc_audit *audit, const dc_tally *tally, dc_error *err)
{
    for (account *a = audit->open_accounts; a; a = a->next) DC_TRY(judge(audit, a, err));
    size_t width = DC_MIN(width_of(audit), DC_BUF_COUNT(&tally->columns, dc_column_tally));
    for (size_t i = 0; i < width; i++)
        DC_TRY(follow_total(audit, i, dc_tally_column(tally, i), err));
    if (audit->unwitnessed || audit->subjects == 0 || audit->confirmed_subjects < audit->subjects)
        return DC_OK;
    if (audit->confirmed_rows != tally->rows.read)
        return dc_findings_add(audit->findings, DC_FOUND_MISREAD, err,
                               "%s counts %" PRId64 " rows in the %s, but decant accounts for "
                               "%" PRId64,
                               audit->witness, audit->confirmed_rows, audit->label,
                               tally->rows.read);
    return dc_findings_have(audit->findings, DC_FOUND_MISREAD) ? DC_OK : state_evidence(audit, err);
}
