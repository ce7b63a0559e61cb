/* The rows of rule_table.h about UCX, NCCL, libfabric and networks. */
