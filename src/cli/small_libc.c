/* The command hardly calls these functions, but glibc's are large: most come in seven tuned copies. In the static
 * command, cmake/lean-command.ld puts these plain ones in their place. */
#include <ctype.h>
#include <string.h>

int small_strncasecmp(const char *a, const char *b, size_t size) {
    int difference = 0;
    for (size_t i = 0; i < size; i++)
        if ((difference = tolower((unsigned char)a[i]) - tolower((unsigned char)b[i])) || !a[i])
            break;
    return difference;
}

int small_strncmp(const char *a, const char *b, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i] || !a[i])
            return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}

char *small_stpcpy(char *to, const char *from) {
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *small_strcpy(char *to, const char *from) {
    small_stpcpy(to, from);
    return to;
}

char *small_strcat(char *to, const char *from) {
    small_stpcpy(to + strlen(to), from);
    return to;
}

char *small_strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

/* In the C locale, every message is its own translation. */
const char *small_dcgettext(const char *domain, const char *message, int category) {
    (void)domain;
    (void)category;
    return message;
}
