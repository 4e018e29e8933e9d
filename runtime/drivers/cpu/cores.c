// How many cores the process may keep busy.
#include "runtime/drivers/cpu/machine.h"
#include "runtime/options.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

static int fewer(int a, int b) {
    return a < b ? a : b;
}

// Reads the one or two numbers that a file begins with. Those that it lacks are left as 0.
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char line[64];
    if (fgets(line, sizeof line, file)) {
        char *rest = NULL;
        numbers[0] = strtoll(line, &rest, 10);
        numbers[1] = strtoll(rest, NULL, 10);
    }
    fclose(file);
}

// Version 2 of control groups has the quota and its period in one file, and version 1 in two.
static int group_quota(const char *folder) {
    long long numbers[3] = {0};
    read_numbers(folder, "cpu.max", numbers);
    read_numbers(folder, "cpu.cfs_quota_us", &numbers[0]);
    read_numbers(folder, "cpu.cfs_period_us", &numbers[1]);
    if (numbers[0] <= 0 || numbers[1] <= 0) {
        return INT_MAX;
    }
    // A thread more than the quota pays for would get them all stopped for the rest of each period.
    long long cores = numbers[0] < numbers[1] ? 1 : numbers[0] / numbers[1];
    return cores < INT_MAX ? (int)cores : INT_MAX;
}

// A container often sees its own group as the root, under a path that it does not have. Going all
// the way up covers that too.
static int inherited_quota(const char *mount, const char *hierarchy, char *group) {
    int cores = INT_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%s%s", mount, hierarchy, group);
        cores = fewer(cores, group_quota(folder));
    }
    return cores;
}

// A line is "number:controllers:group". Version 2 lists no controllers.
static int line_quota(char *line, const char *mount) {
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line) {
        return INT_MAX;
    }
    if (!*controllers) {
        return inherited_quota(mount, ".", line);
    }
    while (controllers) {
        if (strcmp(strsep(&controllers, ","), "cpu") == 0) {
            return inherited_quota(mount, "cpu", line);
        }
    }
    return INT_MAX;
}

int dcgrt_quota_cores(const char *membership_path, const char *mount) {
    FILE *file = fopen(membership_path, "re");
    if (!file) {
        return INT_MAX;
    }
    int cores = INT_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        cores = fewer(cores, line_quota(line, mount));
    }
    fclose(file);
    return cores;
}

int dcgrt_usable_cores(void) {
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed[MAX_THREADS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
        cores = CPU_COUNT_S(sizeof allowed, allowed);
    }
    cores = fewer(cores, dcgrt_quota_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
#elif defined(__APPLE__)
    // Only the fastest kind: the others would be left waiting for an efficiency core's last chunk.
    int fastest = 0;
    size_t bytes = sizeof fastest;
    if (sysctlbyname("hw.perflevel0.logicalcpu", &fastest, &bytes, NULL, 0) == 0) {
        cores = fastest;
    }
#endif
    return cores < 1 ? 1 : fewer(cores, MAX_THREADS);
}
