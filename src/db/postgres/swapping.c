#include "db/postgres/swapping.h"

#include "db/catalog.h"

/* An index of pg_index `i`, without its name or its table's. */
#define INDEX_SHAPE(i)                                                                             \
    "(" i ".indisunique, " i ".indisprimary, pg_catalog.regexp_replace("                           \
    "pg_catalog.pg_get_indexdef(" i ".indexrelid), '^.* USING ', ''))::text"

#define NEW_TABLE "pg_catalog.format('%I.%I', $s::text, $n::text)"

/* Whole rows of the catalogue are compared, less what changes by itself, so that a property of a
 * later version is compared too. */
static dc_status show_definition(dc_db *db, const char *table, dc_arena *arena, dc_db_rows *out,
                                 dc_error *err)
{
    // clang-format off
    static const char sql[] =
        "SELECT pg_catalog.concat_ws(pg_catalog.chr(10), relname, "
        "pg_catalog.to_jsonb(c) - ARRAY['oid', 'relname', 'reltype', 'relfilenode', 'relpages', "
        "'reltuples', 'relallvisible', 'relallfrozen', 'reltoastrelid', 'relnatts', 'relhasindex', "
        "'relhastriggers', 'relhasrules', 'relhassubclass', 'relfrozenxid', 'relminmxid', 'relacl'], "
        "pg_catalog.obj_description(c.oid, 'pg_class'), "
        "(SELECT reloptions FROM pg_catalog.pg_class WHERE oid = c.reltoastrelid), "
        "ARRAY(SELECT g::text FROM pg_catalog.unnest("
        "COALESCE(relacl, pg_catalog.acldefault('r', relowner))) g ORDER BY 1), "
        "ARRAY(SELECT (pg_catalog.to_jsonb(a) - ARRAY['attrelid', 'attnum', 'atthasmissing', "
        "'attmissingval', 'attndims'], pg_catalog.pg_get_expr(adbin, adrelid))::text "
        "FROM pg_catalog.pg_attribute a LEFT JOIN pg_catalog.pg_attrdef "
        "ON adrelid = attrelid AND adnum = attnum "
        "WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum), "
        "ARRAY(SELECT (CASE WHEN conindid = 0 THEN conname END, "
        "pg_catalog.pg_get_constraintdef(k.oid), pg_catalog.obj_description(k.oid, 'pg_constraint')"
        ")::text FROM pg_catalog.pg_constraint k WHERE conrelid = c.oid ORDER BY 1), "
        "ARRAY(SELECT (" INDEX_SHAPE("i") ", indisclustered, indisreplident, indisvalid, "
        "x.reltablespace, pg_catalog.obj_description(x.oid, 'pg_class'))::text "
        "FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class x ON x.oid = indexrelid "
        "WHERE indrelid = c.oid ORDER BY 1)) "
        "FROM pg_catalog.pg_class c WHERE oid = $t::regclass";
    // clang-format on
    return dc_db_ask(db, sql, &(dc_db_relation){.sql = table}, arena, out, err);
}

// clang-format off
const dc_db_swapping dc_postgres_swapping = {
    /* Views, triggers, foreign keys, sequences, policies and publications all depend on a table. A
     * logical slot's reader would get the rows under the new table's name. */
    .possible =
        "SELECT 1 FROM pg_catalog.pg_class c WHERE oid = $t::regclass AND relkind = 'r' "
        "AND pg_catalog.pg_get_userbyid(relowner) = CURRENT_USER "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_depend d WHERE deptype <> 'i' AND "
        "(refclassid, refobjid) IN (('pg_class'::regclass, c.oid), ('pg_type'::regclass, reltype)) "
        "AND classid <> 'pg_attrdef'::regclass AND (classid, objid) NOT IN ("
        "SELECT 'pg_class'::regclass, indexrelid FROM pg_catalog.pg_index WHERE indrelid = c.oid "
        "UNION ALL SELECT 'pg_constraint'::regclass, oid FROM pg_catalog.pg_constraint "
        "WHERE conrelid = c.oid AND contype IN ('c', 'n', 'p', 'u'))) "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_depend WHERE classid = 'pg_class'::regclass "
        "AND objid = c.oid AND (deptype <> 'n' OR refclassid = 'pg_class'::regclass)) "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_index i WHERE indrelid = c.oid "
        "GROUP BY " INDEX_SHAPE("i") " HAVING count(*) > 1) "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_seclabel WHERE objoid = c.oid) "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_subscription_rel WHERE srrelid = c.oid) "
        "AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_replication_slots "
        "WHERE database = pg_catalog.current_database())",
    .show_definition = show_definition,
    .like_start = "(LIKE ",
    .like_end = " INCLUDING ALL)",
    .complete =
        "SELECT pg_catalog.format('GRANT %s ON %s TO %s%s', privilege_type, " NEW_TABLE ", "
        "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, "
        "CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END) "
        "FROM pg_catalog.pg_class c, pg_catalog.aclexplode(relacl) "
        "WHERE c.oid = $t::regclass AND grantee <> relowner "
        "UNION ALL SELECT pg_catalog.format('COMMENT ON TABLE %s IS %L', " NEW_TABLE ", "
        "pg_catalog.obj_description($t::regclass, 'pg_class'))",
    /* Renaming an index renames its constraint too. */
    .replace =
        "SELECT statement FROM (SELECT 1 AS place, 'DROP TABLE ' || $t::regclass::text AS statement "
        "UNION ALL SELECT 2, pg_catalog.format('ALTER TABLE %s RENAME TO %I', " NEW_TABLE ", "
        "relname) FROM pg_catalog.pg_class WHERE oid = $t::regclass "
        "UNION ALL SELECT 3, pg_catalog.format('ALTER INDEX %s RENAME TO %I', "
        "n.indexrelid::regclass, relname) FROM pg_catalog.pg_index n, pg_catalog.pg_index o "
        "JOIN pg_catalog.pg_class x ON x.oid = o.indexrelid WHERE o.indrelid = $t::regclass "
        "AND n.indrelid = " NEW_TABLE "::regclass AND " INDEX_SHAPE("n") " = " INDEX_SHAPE("o")
        ") s ORDER BY place",
};
// clang-format on
