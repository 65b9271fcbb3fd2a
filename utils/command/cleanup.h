/* Unfinished files, which are removed if the program fails or a signal ends it. */
#ifndef COMMAND_CLEANUP_H
#define COMMAND_CLEANUP_H

/* Also turns a closed pipe and a file-size limit into failed writes. */
void cleanup_install(void);

/* As mkostemp. The path must stay valid until it is forgotten. */
int cleanup_create(char *path_template);
void cleanup_forget(const char *path);

#endif
