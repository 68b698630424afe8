#include "tools/ga-pop/editor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/base.h"

static const char *editor_command(void) {
    const char *command = getenv("VISUAL");
    if (!command || !*command)
        command = getenv("EDITOR");
    return command && *command ? command : "vi";
}

/* The shell splits the editor's own arguments, and gets the path as a finished word. */
static _Noreturn void become_editor(const char *script, const char *path, bool data_on_input,
                                    bool data_on_output) {
    int terminal = data_on_input ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    if (terminal >= 0)
        dup2(terminal, STDIN_FILENO);
    if (data_on_output)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", script, "sh", path, (char *)NULL);
    _exit(127);
}

/* Ctrl-C is the editor's to interpret. */
static bool wait_for(pid_t child, int *status) {
    void (*interrupt)(int) = signal(SIGINT, SIG_IGN);
    void (*quit)(int) = signal(SIGQUIT, SIG_IGN);
    bool ended = waitpid(child, status, 0) == child;
    (void)signal(SIGINT, interrupt);
    (void)signal(SIGQUIT, quit);
    return ended;
}

bool pop_run_editor(const char *path, bool data_on_input, bool data_on_output,
                    struct ga_error *error) {
    const char *command = editor_command();
    struct ga_buffer script = {0};
    /* The trap keeps the shell, too, waiting through a Ctrl-C. */
    ga_buffer_print(&script, "trap : INT QUIT; %s \"$@\"", command);
    pid_t child = script.failed ? -1 : fork();
    if (child == 0)
        become_editor(script.data, path, data_on_input, data_on_output);
    ga_buffer_free(&script);
    int status = 0;
    if (child < 0 || !wait_for(child, &status))
        return GA_FAIL(error, "cannot run the editor '%s': %s", command, strerror(errno));
    return status == 0 ||
           GA_FAIL(error, "the editor '%s' failed; check $VISUAL and $EDITOR", command);
}
