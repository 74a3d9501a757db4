/* MD5 of many texts at once. One MD5 is a chain of dependent steps, but sixteen fill a vector. */
#ifndef PT2SCOPE_BASE_MD5_MD5_H
#define PT2SCOPE_BASE_MD5_MD5_H

#include "base/str.h"

enum {
    MD5_HEX_DIGITS = 32
};

struct md5_job {
    struct str text;
    char hex[MD5_HEX_DIGITS]; /* the result, in lower case and not terminated */
};

void md5_many(struct md5_job *jobs, size_t count);

#endif
