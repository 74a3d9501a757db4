/* MD5's block function on many texts at once, in the lanes of vectors. */
#ifndef PT2SCOPE_BASE_MD5_MD5_LANES_H
#define PT2SCOPE_BASE_MD5_MD5_LANES_H

#include <stddef.h>
#include <stdint.h>

enum {
    MD5_LANES = 16,
    MD5_MAX_TRANSFORMS = 3,
};

/* Adds `blocks` blocks, at least one, from each lane's data. Little-endian machines only. */
typedef void md5_transform_fn(uint32_t state[4][MD5_LANES], const uint8_t *const *data,
                              size_t blocks);

/* Lists the versions that this CPU can run, fastest first, and returns how many there are. */
size_t md5_transforms(md5_transform_fn *transforms[MD5_MAX_TRANSFORMS]);

#endif
