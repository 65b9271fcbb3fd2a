#ifndef COMMAND_ATTRIBUTES_H
#define COMMAND_ATTRIBUTES_H

/* Gives a new file what the one at `path` has, as far as the user and the file system permit:
 * owner, group, permissions and extended attributes, access lists among them. If there is none, it
 * gets the usual permissions. */
void inherit_attributes(int fd, const char *path);

#endif
