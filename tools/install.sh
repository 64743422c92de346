#!/bin/sh
# install.sh install|uninstall BUILD VERSION: for the Makefile, which sets the folders.
set -eu
umask 022

action=$1 build=$2 version=$3
case $DESTDIR in /* | "") ;; *) DESTDIR=$PWD/$DESTDIR ;; esac
bin=$DESTDIR$BINDIR lib=$DESTDIR$LIBDIR include=$DESTDIR$INCLUDEDIR share=$DESTDIR$DATADIR
for folder in "$BINDIR" "$LIBDIR" "$INCLUDEDIR" "$DATADIR"; do
    [ "${folder#/}" != "$folder" ] || { echo "$action: $folder is not an absolute path" >&2; exit 2; }
done

put() { # MODE SOURCE DESTINATION
    if [ "$action" = install ]; then install -D -m "$1" "$2" "$3"; else rm -f "$3"; fi
}

put_link() { # TARGET DESTINATION; relative, so that the whole tree can be moved
    rm -f "$2"
    if [ "$action" = install ]; then mkdir -p "${2%/*}" && ln -sr "$1" "$2"; fi
}

# Leaves what someone has added to the folder.
put_tree() { # DESTINATION PATH...
    destination=$1
    shift
    find "$@" -type f | while read -r file; do put 644 "$file" "$destination/$file"; done
}

pkg_config() {
    escape() { printf '%s\n' "$1" | sed 's/[ #"'\''\\]/\\&/g'; }
    cat <<END
libdir=$(escape "$LIBDIR")
includedir=$(escape "$INCLUDEDIR")

Name: reprise
Description: Records GPU programs, replays them, and tells whether their results changed
Version: $version
Libs: -L\${libdir} -lreprise
Cflags: -I\${includedir}
END
}

library=libreprise.so.$version
put 755 "$build/reprise" "$bin/reprise"
put 644 "$build/$library" "$lib/$library"
put_link "$lib/$library" "$lib/libreprise.so.${version%%.*}"
put_link "$lib/$library" "$lib/libreprise.so"
# How the library finds the command.
put_link "$bin/reprise" "$lib/reprise/reprise"
pkg_config | put 644 /dev/stdin "$lib/pkgconfig/reprise.pc"
(cd include && put_tree "$include" reprise)
put 644 "$build/reprise.man" "$share/man/man1/reprise.1"
put 644 "$build/reprise.bash" "$share/bash-completion/completions/reprise"
put 644 "$build/reprise.zsh" "$share/zsh/site-functions/_reprise"
put_tree "$share/doc/reprise" README.md CHANGELOG.md THIRD-PARTY.md docs format
put_tree "$share/reprise" corpus known-faults

[ "$action" = uninstall ] || exit 0
for folder in "$lib/reprise" "$include/reprise" "$share/reprise" "$share/doc/reprise"; do
    if [ -d "$folder" ]; then find "$folder" -type d -empty -delete; fi
done
