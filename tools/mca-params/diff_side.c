#include "diff_side.h"

#include "index_list.h"

/* The last section of that file that starts at or before the line, or NULL. */
static const struct section *section_of_fault(const Document *document, guint *next,
                                              const struct mca_params_diagnostic *fault)
{
    const struct section *found = NULL;
    for (guint i = *next; i < document->sections->len; i++) {
        const struct section *section = document_section(document, i);
        if (strcmp(section->file, fault->file) == 0 && section->line <= fault->line) {
            found = section;
            *next = i;
        } else if (found) {
            break;
        }
    }
    return found;
}

/* A bad line stops the hosts of its section. Any other fault stops all. */
static void place_faults(struct side *side)
{
    const Document *document = side->document;
    const struct mca_params_diagnostic *fault;
    guint index = 0;
    for (size_t i = 0;
         !side->fault_for_all && (fault = mca_params_diagnostics_get(document->diagnostics, i));
         i++) {
        const struct section *section = section_of_fault(document, &index, fault);
        if (!section || section->broken || !section->line || i + 1 == document->diagnostics->limit)
            side->fault_for_all = fault;
        else if (!g_hash_table_contains(side->fault_of_section, GUINT_TO_POINTER(index)))
            g_hash_table_insert(side->fault_of_section, GUINT_TO_POINTER(index), (void *)fault);
    }
    g_autoptr(GArray) sound = index_list_new();
    for (guint i = 0; i < document->sections->len; i++) {
        if (!g_hash_table_contains(side->fault_of_section, GUINT_TO_POINTER(i)))
            g_array_append_val(sound, i);
    }
    side->sound_sections = index_set_toggle(side->cluster->sets, EMPTY_SET, sound);
}

void side_init(struct side *side, const Document *document, const HostSet *hosts,
               const struct cluster_options *options, const OtherSources *others)
{
    Cluster *cluster = cluster_build(document, hosts, options);
    *side = (struct side){
        .document = document,
        .cluster = cluster,

        .view = group_view_new(cluster, others),
        .fault_of_section = g_hash_table_new(NULL, NULL),
    };

    if (document->diagnostics->seen)
        place_faults(side);
}

void side_clear(struct side *side)
{
    g_hash_table_unref(side->fault_of_section);
    group_view_free(side->view);

    cluster_free(side->cluster);
}

GArray *side_group_of_each_host(const struct side *side, const HostSet *hosts)
{
    GArray *groups = g_array_set_size(index_list_new(), hosts->names->len);
    for (guint i = 0; i < side->cluster->groups->len; i++) {
        const GArray *own = cluster_group(side->cluster, i)->hosts;
        for (guint j = 0; j < own->len; j++)
            g_array_index(groups, guint, index_at(own, j)) = i;
    }
    return groups;
}

const struct mca_params_diagnostic *side_fault(const struct side *side,
                                               const struct host_group *group)
{
    if (side->fault_for_all || !side->document->diagnostics->seen)
        return side->fault_for_all;
    g_autoptr(GArray) broken = index_list_new();
    index_set_subtract(side->cluster->sets, group->sections, side->sound_sections, broken);
    index_set_subtract(side->cluster->sets, group->undecided, side->sound_sections, broken);
    return broken->len
               ? g_hash_table_lookup(side->fault_of_section, GUINT_TO_POINTER(index_at(broken, 0)))
               : NULL;
}
