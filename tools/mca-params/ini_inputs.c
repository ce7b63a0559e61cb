#include "ini_inputs.h"

#include "cli.h"
#include "folder.h"
#include "setups.h"

GPtrArray *ini_inputs_load(const GPtrArray *paths)
{
    if (paths->len == 0)
        return setup_load_ini_files(this_setup());
    GPtrArray *files = file_list_new();
    for (guint i = 0; i < paths->len; i++)
        file_list_add_argument(files, paths->pdata[i]);
    return files;
}

void die_on_fault(const struct mca_params_diagnostic *fault)
{
    if (fault)
        die("%s", diagnostic_to_string(fault));
}

Document *ini_inputs_parse(const GPtrArray *files)
{
    Document *document = document_read((File **)files->pdata, files->len, 1);
    die_on_fault(mca_params_diagnostics_get(document->diagnostics, 0));
    return document;
}

ProcessValues *values_or_die(const struct query *query)
{
    ProcessValues *values = process_values(query);
    die_on_fault(resolution_fault(values->resolution));
    return values;
}
