/*
 * Usage: probe MODE [NAME]...
 * Prints "HOST NAME=VALUE (SOURCE)" for each parameter, as Open MPI holds it in this rank. "$NAME"
 * is an environment variable, and "*" is every parameter. A first NAME of the form ">FILE" appends
 * all output to that file.
 */
#include <mpi.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char host[256];

/* It parses nothing, so a plug-in that bound to this copy, as it might to UCX's, would fail. */
int ini_parse_stream(void);
int ini_parse_stream(void)
{
    return 0;
}

/* Not through MPI_T, whose start registers variables again and so could hide a stale one. */
static void print_parameter(const char *name)
{
    enum {
        DUMP_SIMPLE = 2
    };
    int (*find)(const char *, int *);
    int (*count)(void);
    int (*get)(int, void **);
    int (*dump)(int, char ***, int);
    *(void **)&find = dlsym(RTLD_DEFAULT, "mca_base_var_find_by_name");
    *(void **)&count = dlsym(RTLD_DEFAULT, "mca_base_var_get_count");
    *(void **)&get = dlsym(RTLD_DEFAULT, "mca_base_var_get");
    *(void **)&dump = dlsym(RTLD_DEFAULT, "mca_base_var_dump");

    int wanted = -1;
    find(name, &wanted);
    for (int index = 0; index < count(); index++) {
        void *variable;
        char **lines;
        if ((index != wanted && strcmp(name, "*") != 0) || get(index, &variable) != 0 ||
            dump(index, &lines, DUMP_SIMPLE) != 0)
            continue;
        printf("%s %s\n", host, lines[0]);
        free(lines[0]);
        free(lines);
    }
}

static void print_all(char **names)
{
    for (; *names; names++) {
        if (**names != '$')
            print_parameter(*names);
        else if (getenv(*names + 1))
            printf("%s %s=%s (environment)\n", host, *names, getenv(*names + 1));
    }
}

static void send_traffic(void)
{
    enum {
        MESSAGE_BYTES = 16 << 20,
        MESSAGES = 8
    };
    static char message[MESSAGE_BYTES];
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < MESSAGES; i++) {
        if (rank == 0)
            MPI_Send(message, MESSAGE_BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(message, MESSAGE_BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void run_collectives(void)
{
    enum {
        MOST = 1 << 20
    };
    static int in[MOST];
    static int out[MOST];
    printf("%s started=yes (probe)\n", host);
    for (int count = 1; count <= MOST; count *= 32) {
        MPI_Allreduce(in, out, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        MPI_Bcast(in, count, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("%s finished=yes (probe)\n", host);
}

/* The parent names the host in $CHILD_HOST. Only the child prints. */
static void spawn_or_print(char **argv)
{
    MPI_Comm relatives;
    MPI_Comm_get_parent(&relatives);
    if (relatives == MPI_COMM_NULL) {
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "host", getenv("CHILD_HOST"));
        MPI_Comm_spawn(argv[0], argv + 1, 1, info, 0, MPI_COMM_SELF, &relatives,
                       MPI_ERRCODES_IGNORE);
        MPI_Info_free(&info);
    } else {
        print_all(argv + 2);
    }
    MPI_Barrier(relatives);
    MPI_Comm_disconnect(&relatives);
}

/* With mpi_param_check on, a negative count is an error even for MPI_PROC_NULL. */
static void print_whether_arguments_are_checked(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int result = MPI_Send(host, -1, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    printf("%s checked=%s (probe)\n", host, result == MPI_SUCCESS ? "no" : "yes");
}

/* Prints in the last of them. Each finds Open MPI finalised, and starts it afresh. */
static int use_sessions(int count, char **names)
{
#ifdef MPI_SESSION_NULL
    while (count-- > 0) {
        MPI_Session session;
        if (count == 0 && getenv("TOOL_FIRST"))
            MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        if (count == 0)
            print_all(names);
        MPI_Session_finalize(&session);
    }
    return EXIT_SUCCESS;
#else
    fprintf(stderr, "cannot open %d sessions to read %s\n", count, *names);
    return EXIT_FAILURE;
#endif
}

/* Starts Open MPI here, and then again as $CHILD_HOST with all of this environment, as srun would.
 */
static int hand_environment_on(char **argv)
{
    const char *child_host = getenv("CHILD_HOST");
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    setenv("OMPI_MCA_mca_base_ini_hostname", child_host ? child_host : "", 1);
    argv[1] = "plain";
    return execv(argv[0], argv);
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    int provided;
    gethostname(host, sizeof host - 1);
    if (argc > 2 && *argv[2] == '>' && !freopen(argv[2] + 1, "a", stdout))
        return EXIT_FAILURE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (strstr(mode, "session"))
        return use_sessions(strcmp(mode, "second-session") == 0 ? 2 : 1, argv + 2);
    if (strcmp(mode, "hand-on") == 0)
        return hand_environment_on(argv);
    if (strcmp(mode, "tool-open") == 0 || strcmp(mode, "tool-closed") == 0)
        MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    if (strcmp(mode, "tool-closed") == 0)
        MPI_T_finalize();

    MPI_Init(&argc, &argv);
    if (strcmp(mode, "tool-late") == 0)
        MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    if (strcmp(mode, "spawn") == 0)
        spawn_or_print(argv);
    else
        print_all(argv + 2);
    if (strcmp(mode, "traffic") == 0)
        send_traffic();
    if (strcmp(mode, "collectives") == 0)
        run_collectives();
    if (strcmp(mode, "arguments") == 0)
        print_whether_arguments_are_checked();
    if (strcmp(mode, "tool-open") == 0 || strcmp(mode, "tool-late") == 0)
        MPI_T_finalize();
    return MPI_Finalize();
}
