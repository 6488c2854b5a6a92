/* Takes the lowest free cell. */
#include <stdio.h>
#include <string.h>

int main(void) {
    char line[16];
    while (fgets(line, sizeof line, stdin)) {
        int taken = 0;
        for (int cell = 1; cell <= 9; cell++) taken += line[cell] != ' ';
        *strchr(line, ' ') = taken % 2 ? 'O' : 'X';
        fputs(line, stdout);
        fflush(stdout);
    }
}
