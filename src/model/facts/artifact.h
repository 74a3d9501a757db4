/* A payload or a debug file that a sink has kept. The model holds only the reference. */
#ifndef PT2SCOPE_MODEL_FACTS_ARTIFACT_H
#define PT2SCOPE_MODEL_FACTS_ARTIFACT_H

#include "base/data/schema.h"

enum artifact_role {
    ARTIFACT_FILE,
    ARTIFACT_METRICS,
    ARTIFACT_LINK,
    ARTIFACT_FACTS,        /* a run of small records, such as guards and specializations */
    ARTIFACT_EXPORT_ISSUE, /* what torch.export could not prove or trace */
    ARTIFACT_PIECE,        /* the start of one of vLLM's piecewise compiles */
    ARTIFACT_STORED, /* a run of others, which are the `size` bytes from `item` on in `path` */
};

struct artifact {
    enum artifact_role role;
    const char *name;  /* the artifact's, or else its record's kind */
    const char *group; /* its subgraph, vLLM piece or debug folder */
    const char *range; /* vLLM's compile range */
    const char *log;   /* the file that it came from */
    const char *path;  /* from that log's folder in a report; a link's URL */
    const char *chunk; /* the script that brings it to the page, from the same folder */
    const char *text;  /* an export issue's subject, or contents that a command asked for */
    const char *place; /* of an export issue, with its code; else its reason */
    int64_t item;      /* its number in the chunk */
    int64_t size;
};

extern const struct schema ARTIFACT_SCHEMA;

#endif
