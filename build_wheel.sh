#!/usr/bin/env bash
# Builds a wheel that needs only glibc 2.28, into build/wheel/dist. Run it on Debian 12, with a C
# compiler, make, pkg-config, dpkg-dev, python3-venv and micromamba.
#
# The libraries are linked in statically. If auditwheel were left to copy them, it would put a Python
# script in the program's place, which starts slowly and changes the environment that `record` passes on.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
work=$root/build/wheel
sysroot=$work/sysroot
lib=$sysroot/usr/lib/$(cc -print-multiarch)
machine=$(uname -m)
glibc=2.28
toolchain=$work/toolchain
compiler=$toolchain/bin/$machine-conda-linux-gnu-cc

# Each is a package with a static library, a colon, and the package that has its licence.
libraries=(zlib1g-dev:zlib1g libpcre2-dev:libpcre2-8-0 libcjson-dev:libcjson1 libmd-dev:libmd0
    libarchive-dev:libarchive13 nettle-dev:libnettle8 libacl1-dev:libacl1 liblzma-dev:liblzma5
    libzstd-dev:libzstd1 liblz4-dev:liblz4-1 libbz2-dev:libbz2-1.0 libisal-dev:libisal2)
used_by_libarchive=(-l{nettle,acl,lzma,zstd,lz4,bz2,z})

# Everything is unpacked under build/, so this needs no root and leaves the system as it is.
fetch_libraries() (
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,downloads}
    cd "$work/downloads"
    # shellcheck disable=SC1091,SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) main' |
        grep " $(. /etc/os-release && echo "$VERSION_CODENAME")[ -]" | sort -u |
        sed 's/.*/deb &\ndeb-src &/' >sources.list
    apt=(apt-get -qq -o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=/dev/null
        -o Dir::State::lists="$work/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$work"
        -o APT::Sandbox::User=root)
    "${apt[@]}" update
    "${apt[@]}" download "${libraries[@]%:*}" "${libraries[@]#*:}" nasm
    for package in *.deb; do
        dpkg-deb --extract "$package" "$sysroot"
    done
    find "$sysroot" -name '*.so*' -delete
    # Debian has no static build of these two.
    "${apt[@]}" source cjson libisal >/dev/null
    PATH=$sysroot/usr/bin:$PATH make -s -j"$(nproc)" -C libisal-*/ -f Makefile.unx \
        units="igzip crc" have_threads=y host_cpu="$machine" lib >/dev/null
    cp libisal-*/bin/isa-l.a "$lib/libisal.a"
    cc -O2 -fPIE -DENABLE_LOCALES -c cjson-*/cJSON.c
    ar rcs "$lib/libcjson.a" cJSON.o
)

# A program needs the glibc that it was linked with. conda-forge's compiler comes with an old one.
fetch_compiler() {
    local platform=linux-${machine/x86_/}
    micromamba create --quiet --yes --prefix "$toolchain" --override-channels --channel conda-forge \
        "gcc_impl_$platform=14" "sysroot_$platform=$glibc"
    # Otherwise what it links would search this folder for libraries, on the user's machine.
    sed -i 's/-rpath [^ }]*//' "$toolchain"/lib/gcc/*/*/specs
}

# Each file must need no newer glibc, and name no folder of libraries. The probe's library is bytes
# inside the program, so auditwheel does not see it.
check_linking() {
    local file newest
    for file; do
        newest=$(readelf --version-info "$file" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)
        echo "${file##*/} needs glibc $newest"
        printf '%s\n' "$newest" "$glibc" | sort -V --check=quiet
        [[ $(readelf --dynamic "$file") != *PATH\)* ]]
    done
}

collect_licenses() {
    mkdir -p "$work/licenses"
    for package in "${libraries[@]#*:}"; do
        cp "$sysroot/usr/share/doc/$package/copyright" "$work/licenses/$package.txt"
    done
    # Those files refer to the longer licences, instead of quoting them.
    grep -oh '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$work"/licenses/*.txt | sort -u |
        xargs cp -Lt "$work/licenses"
}

[[ $lib/libcjson.a -nt $0 ]] || fetch_libraries
[[ -x $compiler ]] || fetch_compiler
collect_licenses
python3 -m venv "$work/tools"
PATH=$work/tools/bin:$PATH
pip install --quiet --disable-pip-version-check auditwheel patchelf
rm -rf "$work"/{cmake,plain,dist}
CC=$compiler PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$lib/pkgconfig PKG_CONFIG_PATH='' \
    PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
    pip wheel --quiet --disable-pip-version-check --wheel-dir "$work/plain" "$root" \
    -C "build-dir=$work/cmake" \
    -C "cmake.define.CMAKE_C_STANDARD_LIBRARIES=-L$lib ${used_by_libarchive[*]}" \
    -C "cmake.define.PT2SCOPE_BUNDLED_LICENSES=$work/licenses"
check_linking "$work"/cmake/{pt2scope,src/record/probe/clock.so}
auditwheel repair --plat "manylinux_${glibc/./_}_$machine" --wheel-dir "$work/dist" "$work"/plain/*.whl
