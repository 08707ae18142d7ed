/* Loads the library at run time, as an editor or a scripting language does, and prints an error of its. */
#include <dlfcn.h>
#include <quarry.h>
#include <stdio.h>

int main(int argc, char **argv) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    if (!library) return puts(dlerror()), 1;
    bool (*collect)(quarry_db);
    const char *(*error_text)(void);
    *(void **)&collect = dlsym(library, "quarry_collect");
    *(void **)&error_text = dlsym(library, "quarry_error_text");
    if (!collect((quarry_db){0})) puts(error_text());
    return 0;
}
