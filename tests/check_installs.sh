#!/usr/bin/env bash
# Proves each way to install: the wheel, pip from git, uvx and the .deb. Each must record, report and
# check outside the checkout, in an empty environment with no compiler on the PATH. Each must also
# profile a program and try changes to it, on the real PyTorch of the Python that is given.
# Run it on Debian, after `./dev build`. pip and uvx build the last commit.
set -euo pipefail
torch_python=$(realpath --no-symlinks "${1:?usage: check_installs.sh PYTHON_WITH_TORCH}")
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cp -r "$root/tests/cli/record/stand_in/torch" .
cat >train.py <<'PYTHON'
import sys, torch
with torch.compiling():
    torch.allocate(int(sys.argv[1]))
PYTHON
# This one is in a folder of its own, where it does not find the stand-in.
mkdir real
cat >real/train.py <<'PYTHON'
import torch

@torch.compile(backend="aot_eager")
def step(x):
    return (x @ x).relu()

for size in [32] + [64] * 20:
    step(torch.ones(size, size))
PYTHON
python3 -m venv env

# prove NAME PROGRAM...
prove() {
    local name=$1 status=0
    local pt2scope=(env -i PATH=/nonexistent "${@:2}")
    "${pt2scope[@]}" record -qo "$name/before" --cold -- "$scratch/env/bin/python" train.py 5000000
    "${pt2scope[@]}" record -qo "$name/after" --cold -- "$scratch/env/bin/python" train.py 5500000
    "${pt2scope[@]}" summary "$name/before" | grep '^Work: 5,00' >/dev/null
    "${pt2scope[@]}" report "$name/before" --no-browser -o "$name/report" >/dev/null
    grep -q '<html' "$name/report/index.html"
    "${pt2scope[@]}" check --baseline "$name/after" "$name/before" >/dev/null
    "${pt2scope[@]}" check --baseline "$name/before" "$name/after" >/dev/null || status=$?
    ((status == 1))

    local real=(-- "$torch_python" real/train.py)
    "${pt2scope[@]}" record -qo "$name/profile" --profile "${real[@]}"
    "${pt2scope[@]}" kernels "$name/profile" | grep 'mm 64x64' >/dev/null
    "${pt2scope[@]}" try -q --max-runs 2 "${real[@]}" | grep 'Compiles 2 -> 1' >/dev/null
    echo "$name: recorded, reported, passed less work and failed more, profiled, and tried a change"
}

"$root/build_wheel.sh"
wheel=$(echo "$root"/build/wheel/dist/*manylinux_2_28*.whl)
"$root/build/wheel/tools/bin/auditwheel" show "$wheel"
env/bin/pip install --quiet --no-index "$wheel"
diff <(readelf --dynamic env/bin/pt2scope | grep -o 'lib[a-z0-9-]*\.so' | sort) \
    <(printf 'lib%s.so\n' c m pthread)
diff -r "$root/build/wheel/licenses" env/lib/*/site-packages/pt2scope-*.dist-info/licenses/bundled
prove wheel "$scratch/env/bin/pt2scope"
tar --zstd -cf logs.tar.zst wheel/before
env/bin/pt2scope summary logs.tar.zst | grep '^Work: ' >/dev/null

export SKBUILD_CMAKE_BUILD_TYPE=Debug # unoptimized, only to build faster
env/bin/pip uninstall --quiet --yes pt2scope
env/bin/pip install --quiet --no-cache-dir "git+file://$root"
prove git "$scratch/env/bin/pt2scope"

# uvx builds it on first use. After that it needs only git, to look up the commit.
env/bin/pip install --quiet uv
uvx=(env/bin/uvx --quiet --cache-dir uv-cache --python env/bin/python --from "git+file://$root")
"${uvx[@]}" pt2scope --version
mkdir only-git
ln -s "$(command -v git)" only-git
prove uvx PATH="$scratch/only-git" "${uvx[@]}" pt2scope

cpack --config "$root/build/CPackConfig.cmake" -G DEB -B packages >/dev/null
dpkg-deb --extract packages/*.deb unpacked
prove deb "$scratch/unpacked/usr/bin/pt2scope"
