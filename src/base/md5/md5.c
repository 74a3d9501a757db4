#include "base/md5/md5.h"

#include "base/md5/md5_lanes.h"
#include "base/vec.h"

#include <endian.h>
#include <md5.h>

enum {
    LANES = MD5_MAX_LANES,
    BLOCK = MD5_BLOCK_LENGTH,
    /* Below this, one text at a time is faster. The vector code needs MD5's own byte order. */
    FEWEST_LANES = BYTE_ORDER == LITTLE_ENDIAN ? 3 : LANES + 1,
};

/* A text being hashed: first its whole blocks, and then the rest with MD5's padding. */
struct lane {
    struct md5_job *job; /* NULL when idle */
    const uint8_t *next;
    size_t blocks; /* from `next` on */
    bool in_tail;
    uint8_t tail[2 * BLOCK];
};

struct hasher {
    uint32_t state[4][LANES];
    struct lane lanes[LANES];
    struct md5_transform transform;
};

static void start_job(struct hasher *hasher, size_t index, struct md5_job *job)
{
    static const uint32_t initial[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    struct lane *lane = &hasher->lanes[index];
    lane->job = job;
    lane->next = (const uint8_t *)job->text.ptr;
    lane->blocks = job->text.len / BLOCK;
    lane->in_tail = false;
    for (size_t i = 0; i < COUNT_OF(initial); i++)
        hasher->state[i][index] = initial[i];
}

static void start_tail(struct lane *lane)
{
    size_t rest = lane->job->text.len % BLOCK;
    uint64_t bits = htole64((uint64_t)lane->job->text.len * 8);
    lane->blocks = rest + 1 + sizeof bits > BLOCK ? 2 : 1;
    memset(lane->tail, 0, sizeof lane->tail);
    if (rest)
        memcpy(lane->tail, lane->next, rest);
    lane->tail[rest] = 0x80;
    memcpy(lane->tail + lane->blocks * BLOCK - sizeof bits, &bits, sizeof bits);
    lane->next = lane->tail;
    lane->in_tail = true;
}

static void end_job(struct hasher *hasher, size_t index)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = hasher->lanes[index].job->hex;
    for (size_t i = 0; i < MD5_DIGEST_LENGTH; i++) {
        uint8_t byte = (uint8_t)(hasher->state[i / 4][index] >> 8 * (i % 4));
        hex[2 * i] = digits[byte >> 4];
        hex[2 * i + 1] = digits[byte & 15];
    }
    hasher->lanes[index].job = NULL;
}

static void advance_alone(struct hasher *hasher, size_t index)
{
    struct lane *lane = &hasher->lanes[index];
    uint32_t state[4];
    for (size_t i = 0; i < COUNT_OF(state); i++)
        state[i] = hasher->state[i][index];
    for (; lane->blocks; lane->blocks--, lane->next += BLOCK)
        MD5Transform(state, lane->next);
    for (size_t i = 0; i < COUNT_OF(state); i++)
        hasher->state[i][index] = state[i];
}

/* Runs all lanes until `shortest` has no block left. Idle ones hash its data, for nothing. */
static void advance_together(struct hasher *hasher, const struct lane *shortest)
{
    const uint8_t *data[LANES];
    size_t blocks = shortest->blocks;
    for (size_t i = 0; i < hasher->transform.lanes; i++)
        data[i] = hasher->lanes[i].job ? hasher->lanes[i].next : shortest->next;
    hasher->transform.run(hasher->state, data, blocks);
    for (struct lane *lane = hasher->lanes; lane < hasher->lanes + hasher->transform.lanes;
         lane++) {
        if (lane->job) {
            lane->next += blocks * BLOCK;
            lane->blocks -= blocks;
        }
    }
}

static int longest_first(const void *a, const void *b)
{
    return COMPARE((*(struct md5_job *const *)b)->text.len,
                   (*(struct md5_job *const *)a)->text.len);
}

void md5_many(struct md5_job *jobs, size_t count)
{
    /* Long texts start first, so that the short ones fill the other lanes meanwhile. */
    VEC(struct md5_job *) queue = {0};
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(queue, &jobs[i]);
        total += jobs[i].text.len;
    }
    VEC_SORT(queue, longest_first);
    struct md5_transform transforms[MD5_MAX_TRANSFORMS];
    md5_transforms(transforms);
    bool needs_few_lanes = !count || total <= MD5_LANES * queue.items[0]->text.len;
    struct hasher hasher = {.transform =
                                transforms[needs_few_lanes && transforms[0].lanes > MD5_LANES]};
    for (size_t started = 0;;) {
        const struct lane *shortest = NULL;
        size_t busy = 0;
        for (size_t i = 0; i < hasher.transform.lanes; i++) {
            struct lane *lane = &hasher.lanes[i];
            if (lane->job && !lane->blocks && lane->in_tail)
                end_job(&hasher, i);
            if (!lane->job && started < count)
                start_job(&hasher, i, queue.items[started++]);
            if (!lane->job)
                continue;
            if (!lane->blocks)
                start_tail(lane);
            shortest = shortest && shortest->blocks <= lane->blocks ? shortest : lane;
            busy++;
        }
        if (!shortest)
            break;
        if (busy < FEWEST_LANES)
            advance_alone(&hasher, (size_t)(shortest - hasher.lanes));
        else
            advance_together(&hasher, shortest);
    }
    VEC_FREE(queue);
}
