#include "cli/output.h"

void output_run(const struct invocation *call, FILE *stream, const struct run *run,
                const struct run_view_options *options)
{
    if (call->json) {
        output_json(json_from_run(run, true));
        return;
    }

    SCOPED(document) document = document_new();
    run_view(document, run, options);
    output_document(call, stream, document);
}
