// What the C tests assert with.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "audiograph.h"

#define EXPECT(holds) \
    ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s (last error: %s)\n", __LINE__, #holds, ag_last_error()), exit(1)))
#define OK(call) EXPECT((call) == AG_OK)
#define FAILS(call, code, words) EXPECT((call) == (code) && strstr(ag_last_error(), words))
