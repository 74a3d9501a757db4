#include "reports/document/chart.h"

#include <math.h>

void doc_chart(struct doc *doc, enum block_kind kind, struct chart *chart)
{
    DOC_ADD(doc, kind, .chart = chart);
    VEC_EACH (track, chart->tracks)
        VEC_FREE(track->bars);
    VEC_FREE(chart->tracks);
    VEC_FREE(chart->legend);
    VEC_FREE(chart->scale);
}

void legend_add_stages(phrase_vec *legend, const micros *stages)
{
    for (enum stage stage = STAGE_NONE + 1; stage < STAGE_COUNT; stage++)
        if (stages[stage] > 0)
            VEC_PUSH(*legend,
                     (struct phrase){.text = stage_label(stage), .colour = STAGE_KEYS[stage]});
}

void doc_scatter(struct doc *doc, const char *id, struct scatter *scatter)
{
    VEC_KEEP(point, scatter->points, point->x > 0 && point->y > 0 && isfinite(point->x * point->y));
    if (scatter->points.count)
        DOC_ADD(doc, BLOCK_SCATTER, .id = id, .scatter = scatter);
    VEC_FREE(scatter->points);
    VEC_FREE(scatter->guides);
}
