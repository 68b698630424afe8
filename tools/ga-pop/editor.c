#include "tools/ga-pop/editor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/io/input.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

bool pop_read_text(const char *file, struct ga_buffer *text, struct ga_error *error) {
    const size_t most_bytes = (size_t)1 << 31;
    struct ga_input input;
    bool ok = ga_input_open(&input, file, error);
    while (ok) {
        ok = ga_input_next(&input, error);
        if (!ok || !input.line)
            break;
        ga_buffer_print(text, "%s\n", input.line);
        ok = text->size < most_bytes ||
             GA_FAIL_AT(error, input.place, "over 2 GiB, too large for an editor; use awk");
    }
    ga_input_close(&input);
    if (ok && text->failed)
        return GA_NO_MEMORY(error);
    return ok && (text->size > 0 || GA_FAIL_IN(error, ga_input_name(file), "empty; restore it"));
}

bool pop_make_copy(char copy[PATH_MAX], const struct ga_buffer *text, struct ga_error *error) {
    const char *folder = getenv("TMPDIR");
    if (!ga_path_join(copy, folder && *folder ? folder : "/tmp", "ga-pop-XXXXXX.pop", error))
        return false;
    struct ga_output output = {.descriptor = mkstemps(copy, (int)strlen(".pop"))};
    if (output.descriptor < 0)
        return GA_FAIL_IN(error, copy, "cannot create: %s; set TMPDIR to a writable folder",
                          strerror(errno));
    /* Through the descriptor, which keeps the file private. */
    bool ok = ga_path_copy(output.path, copy, error) && ga_output_write(&output, text, error) &&
              ga_output_sync(&output, error);
    ga_output_release(&output);
    if (!ok)
        unlink(copy);
    return ok;
}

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
