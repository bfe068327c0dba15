/* The rows of a CSV file, below a header with every column, and the same bytes as a series. */
#include "tests/fuzz/read_bytes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const headers[] = {"name,value,unit,process,time,commit,metric\n",
                                          "Value (ms);Name;Process;Unit;Date\n"};

    for (size_t i = 0; i < ARRAY_LEN(headers); i++) {
        AUTO(strbuf) struct strbuf text = {0};

        strbuf_add(&text, headers[i]);
        strbuf_add_bytes(&text, data, size);
        read_bytes((const uint8_t *)text.data, text.length,
                   &(struct harness_request){.format = "csv"});
    }
    read_bytes(data, size, &(struct harness_request){.format = "numbers"});
    return 0;
}
