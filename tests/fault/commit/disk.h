/* A file system in memory that fails when told to, and forgets what was not synced.
 *
 * A file's content is safe once it is finished. A creation, rename or removal is safe once a folder
 * that it touches has been synced; until then a power cut keeps or undoes it whole. */
#ifndef DC_TESTS_FAULT_COMMIT_DISK_H
#define DC_TESTS_FAULT_COMMIT_DISK_H

#include <pthread.h>

#include "fs/fs.h"

typedef enum disk_fault {
    FAULT_NONE,
    FAULT_STOP,       /* this call and all later ones fail, as if the process had died */
    FAULT_ONCE,       /* this call fails */
    FAULT_LOST_REPLY, /* this call works, and reports a failure */
    FAULT_REFUSE,     /* from this call on, renames and removals fail */
    FAULT_DENY_PATH,  /* ... and say, wrongly, that their path is missing */
    FAULT_PAUSE,      /* `meanwhile` runs before this call */
} disk_fault;

typedef struct disk_place {
    int parent; /* -1 for nowhere */
    char name[80];
} disk_place;

typedef struct disk_node {
    disk_place now;
    disk_place safe;
    bool is_folder;
    bool finished;
    int64_t modified_ms;
    size_t size;
    char content[1536];
} disk_node;

/* Plain data, so a copy is a snapshot. */
typedef struct disk {
    dc_fs fs;
    pthread_t thread; /* calls from any other are ignored, so that runs repeat exactly */
    int64_t now_ms;
    disk_fault fault;
    size_t fault_at;
    size_t calls;
    bool struck; /* the fault has happened */
    void (*meanwhile)(struct disk *self);
    int count;
    disk_node nodes[160];
} disk;

void disk_init(disk *self);
void disk_arm(disk *self, disk_fault fault, size_t at);

/* Seed 0 forgets all that is not safe, and any other a random part of it. */
void disk_cut_power(disk *self, uint64_t seed);

/* Makes a durable file, with its folders. */
void disk_put(disk *self, const char *path, const char *content);
/* The content of the files below `path` that Hive would read, each one letter, sorted. */
const char *disk_rows(const disk *self, const char *path, char out[64]);
/* Whether any file or folder has a name that starts so. */
bool disk_has(const disk *self, const char *prefix);

#endif
