/* The text of --version: benchvet's own, and those of the libraries that it runs with. */
#pragma once

void version_print(void);
