/* Writes the changes to a call of torch.compile as Python, for the user and for the probe. */
#ifndef PT2SCOPE_TRIAL_EDITS_H
#define PT2SCOPE_TRIAL_EDITS_H

#include "trial/candidates.h"

struct site_edit {
    const struct site *site;
    const char *description;
    const char *python;       /* without the statement's own indentation */
    const char *probe_python; /* the same, in the names that the probe's trial/sites.py gives it */
    bool is_insertion;        /* it goes before the site's statement, which stays */
    bool ends_indirect_call;  /* the user must also stop a library from compiling */
};

typedef VEC(struct site_edit) edit_vec;

/* All that the changes do to one site. */
struct site_edit edit_of(struct pool *pool, const candidate_vec *changes, const struct site *site);

/* One for each site that they change. The caller frees the vector. */
edit_vec edits_of(struct pool *pool, const candidate_vec *changes);

#endif
