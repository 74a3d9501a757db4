#include "record/leftovers.h"

#include "base/system/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

/* False if the process has ended. /proc gives "PID (NAME) STATE PARENT ...". */
static bool read_entry(pid_t pid, struct process_entry *entry)
{
    char path[32], text[128];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    file_head(path, text, sizeof text);
    const char *name = strchr(text, '('), *end = strrchr(text, ')');
    if (!name || !end || strlen(end) < strlen(") S 0") || end[2] == 'Z')
        return false;
    *entry = (struct process_entry){.pid = pid, .parent = (pid_t)strtol(end + 4, NULL, 10)};
    snprintf(entry->name, sizeof entry->name, "%.*s", (int)(end - name - 1), name + 1);
    return true;
}

process_list leftovers_begin(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return leftovers_find((process_list){0});
}

process_list leftovers_find(process_list earlier)
{
    process_list found = {0};
    CLEANUP(file_list_free) struct file_list processes = file_list(AT_FDCWD, "/proc");
    for (int i = 0; i < processes.count; i++) {
        pid_t pid = (pid_t)number_or(str_of(processes.items[i]->d_name), 0);
        struct process_entry entry;
        if (pid && !VEC_ANY(known, earlier, known->pid == pid) && read_entry(pid, &entry) &&
            entry.parent == getpid())
            VEC_PUSH(found, entry);
    }
    return found;
}

void leftovers_wait(process_list leftovers)
{
    VEC_EACH (leftover, leftovers)
        while (read_entry(leftover->pid, leftover))
            usleep(100 * 1000);
}
