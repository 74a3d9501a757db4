/* Matmuls in the text of an FX graph. The reader takes any bytes, and never recurses. */
#ifndef PT2SCOPE_PARSERS_TEXT_GRAPH_MATMULS_H
#define PT2SCOPE_PARSERS_TEXT_GRAPH_MATMULS_H

#include "model/compile.h"

/* Appends the matmuls, attention and convolutions of a graph that was printed with its shapes. */
void graph_text_read(struct compile *compile, struct pool *pool, struct str text,
                     enum matmul_source source);

#endif
