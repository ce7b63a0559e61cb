#include "sysfs_tree.h"

#include "support.h"

#include <errno.h>
#include <unistd.h>

#define BRIDGE "devices/pci0000:00/0000:00:01.0"

static void make_link(const char *target, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(symlink(target, path) == 0 || errno == EEXIST);
}

static void write_line(const char *folder, const char *name, const char *text, const char *usual)
{
    g_autofree char *line = g_strconcat(text ? text : usual, "\n", NULL);
    write_file(line, "%s/%s", folder, name);
}

void write_port(struct port_files port)
{
    g_autofree char *device = port.slot ? g_strconcat("sys/" BRIDGE "/", port.slot, NULL)
                                        : g_strdup("sys/devices/virtual");
    g_autofree char *card = g_strconcat(device, "/infiniband/", port.card, NULL);
    g_autofree char *folder = g_strdup_printf("%s/ports/%u", card, MAX(port.number, 1));
    write_line(folder, "state", port.state, "4: ACTIVE");
    write_line(folder, "link_layer", port.link_layer, "InfiniBand");
    write_line(folder, "rate", port.rate, "200 Gb/sec (4X HDR)");

    g_autofree char *from_class = g_strconcat("../../../", card, NULL);
    make_link(from_class, "sys/class/infiniband", port.card);
    if (!port.slot)
        return;
    make_link("../..", card, "device");
    g_autofree char *pci =
        g_strdup_printf("sys/" BRIDGE "/%.*s", (int)strcspn(port.slot, "/"), port.slot);
    g_autofree char *node = g_strdup_printf("%d", port.numa_node);
    write_line(pci, "numa_node", node, NULL);
    write_line(pci, "local_cpulist", port.cpus, "0-4095");
}

Hardware *probe_tree(void)
{
    return hardware_probe("sys");
}
