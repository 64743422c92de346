#!/bin/sh
# licences.sh FOLDER [LIBRARY...]: puts in FOLDER the licence texts of these library files, and of
# what is linked into the command, from the Debian packages that own them.
set -eu

folder=$1
shift
mkdir -p "$folder"

# dpkg knows a file by one path, which may be under /lib although that links to /usr/lib.
package_of() {
    real=$(realpath "$1")
    { dpkg-query -S "$real" || dpkg-query -S "${real#/usr}"; } 2>/dev/null |
        sed -n '1s/: .*//p'
}

for library in "$("${CC:-cc}" -print-file-name=libiberty.a)" "$@"; do
    package=$(package_of "$library")
    name=${package%:*}
    copyright=/usr/share/doc/$name/copyright
    if [ ! -f "$copyright" ]; then
        echo "licences: found no licence for $library; add it to $folder before you pass that on" >&2
        continue
    fi
    cp -L "$copyright" "$folder/$name.copyright"
    # A copyright file only names the common licences, such as the GPL.
    for text in /usr/share/common-licenses/*; do
        if grep -qE "$text([^-.[:alnum:]]|\.?\$|\.[^0-9])" "$copyright"; then
            cp -L "$text" "$folder"
        fi
    done
    # shellcheck disable=SC2016 # for dpkg-query to expand
    echo "${library##*/}: $(dpkg-query -W -f '${source:Package}=${source:Version}' "$package")" \
        >>"$folder/SOURCES"
done
# libiberty's copyright file does not name the text of its own licence.
if [ -f "$folder/libiberty-dev.copyright" ]; then cp /usr/share/common-licenses/LGPL-2.1 "$folder"; fi
