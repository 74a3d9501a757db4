/* MD5's block function on many texts at once, in the lanes of vectors. */
#ifndef PT2SCOPE_BASE_MD5_MD5_LANES_H
#define PT2SCOPE_BASE_MD5_MD5_LANES_H

#include <stddef.h>
#include <stdint.h>

enum {
    MD5_LANES = 16,
    MD5_MAX_LANES = 2 * MD5_LANES,
    MD5_MAX_TRANSFORMS = 4,
};

/* `run` adds `blocks` blocks, at least one, from each lane's data. Little-endian machines only. */
struct md5_transform {
    void (*run)(uint32_t state[4][MD5_MAX_LANES], const uint8_t *const *data, size_t blocks);
    size_t lanes;
};

/* Lists the versions that this CPU can run, and returns how many there are. The first is the
 * fastest when its lanes are full, and only it can have more than MD5_LANES. */
size_t md5_transforms(struct md5_transform transforms[MD5_MAX_TRANSFORMS]);

#endif
