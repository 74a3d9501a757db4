/* Usage: judge_results judge|repeat|eager FIRST REPEAT OTHER. Prints the outcome and its reason. */
#include "base/data/json_tree.h"
#include "trial/results/results.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const outcomes[] = {"same", "differ", "unknown"};
    if (argc != 5)
        return 2;
    json_tree_setup();
    struct pool *pool = pool_create();
    struct results *runs[3];
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        runs[i] = results_read(pool, argv[2 + i], NULL);
    struct results_verdict verdict =
        text_equal(argv[1], "repeat")  ? results_repeat(pool, runs[0], runs[1])
        : text_equal(argv[1], "eager") ? results_against_eager(pool, runs[0], runs[1], runs[2])
                                       : results_judge(pool, runs[0], runs[1], runs[2]);
    printf("%s: %s\n", outcomes[verdict.outcome], verdict.reason);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        results_free(runs[i]);
    pool_destroy(pool);
    return 0;
}
