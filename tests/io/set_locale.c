/* Preloaded, it makes any tool a host program that has called setlocale. */
#include <locale.h>
#include <stdlib.h>

__attribute__((constructor)) static void set_locale(void) {
    if (!setlocale(LC_ALL, "") || *localeconv()->decimal_point != ',')
        abort();
}
