# A script that CPack runs on the staged files, to put them where Debian looks for them.

set(share ${CPACK_TEMPORARY_INSTALL_DIRECTORY}/usr/share)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(READ ${share}/doc/gfxmc/LICENSE licence)
file(READ ${share}/doc/gfxmc/NOTICE notice)
file(WRITE ${share}/doc/gfxmc/copyright "${licence}\n${notice}")
execute_process(COMMAND gzip -9nr ${share}/man COMMAND_ERROR_IS_FATAL ANY)
