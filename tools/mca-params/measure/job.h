/* The processes of one run, which take each step together. */
#pragma once

#include "launcher.h"
#include "listener.h"
#include "survey.h"

struct job {
    struct place_in_job place;
    Listener *listener;
    Survey *survey;
    guint host;    /* this process's own */
    bool measures; /* it is the first process on its host */
};

/* Joins the others, starts to listen, and fills the survey with all hosts and their links. */
void job_start(struct job *job);
/* Stops listening and leaves the launcher. The survey stays, for the caller to free. */
void job_finish(struct job *job);

/* Returns all processes' trials. If a process is lost, this says which and ends the job. */
GArray *job_share_trials(struct job *job, const GArray *own);

/* For trouble that every process sees alike: rank 0 alone reports it and fails. */
_Noreturn void job_fail(struct job *job, const char *message);
