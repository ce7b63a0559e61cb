#!/bin/sh
# Usage: nearest-card.sh COMMAND...
# A wrapper as sites write them, for `pick env.UCX_NET_DEVICES = rdma=infiniband, nearest`.
cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
near=
for port in /sys/class/infiniband/*/ports/*; do
    card=${port%/ports/*}
    [ "$(cat "$port/state")" = '4: ACTIVE' ] || continue
    [ "$(cat "$port/link_layer")" = InfiniBand ] || continue
    cpus=$(cat "$card/device/local_cpulist")
    if [ "$cpu" -ge "${cpus%-*}" ] && [ "$cpu" -le "${cpus#*-}" ]; then
        near=${near:+$near,}${card##*/}:${port##*/}
    fi
done
UCX_NET_DEVICES=$near exec "$@"
