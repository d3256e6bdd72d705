#!/usr/bin/env bash
# Runs vgeo's benchmark and GPU tests on this machine's best Vulkan device. `tools/gpu-check` packs it as `run`.
#   run [RESULTS]   A new folder for the figures, pictures and logs; by default, ./vgeo-results.
# It refuses a software device, unless VGEO_ALLOW_SOFTWARE=1.
set -uo pipefail
results=${1:-vgeo-results}
unpacked=$(mktemp -d) || exit
trap 'rm -rf "$unpacked"' EXIT
tar -C "$unpacked" -xJf "$(dirname "$0")/programs.tar.xz" && mkdir "$results" && cd "$results" || exit

export PATH="$unpacked/bin:$PATH" VGEO_CACHE="$unpacked/cache" VK_LAYER_PATH="$unpacked/layer"
export LD_LIBRARY_PATH="$unpacked/layer${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
vgeo devices >/dev/null 2>&1 || LD_LIBRARY_PATH+=":$unpacked/loader"
vgeo devices | tee devices.txt || exit
if ! grep -Eq ' (discrete|integrated|virtual|other) .* nothing$' devices.txt && [[ ${VGEO_ALLOW_SOFTWARE:-} != 1 ]]; then
    echo "No usable GPU was found: its Vulkan driver may be missing. VGEO_ALLOW_SOFTWARE=1 runs on the CPU." >&2
    exit 1
fi

failed=()
# step FILE COMMAND...: keeps the command's output, and goes on if it fails or hangs.
step() {
    echo "== $1"
    timeout 1200 "${@:2}" >"$1" 2>"$1.err" || failed+=("$1")
}
step bench.json vgeo bench --json -o pictures
if [[ -e $unpacked/model.vgeo ]]; then
    step model.json vgeo bench --json --scene crowd --model "$unpacked/model.vgeo" --size 1920x1080 -o model-pictures
fi
step renderer-tests.log renderer-tests
step soak-tests.log soak-tests
# The command's other tests need the checkout, a web server or a browser.
step command-tests.log command-tests audit:: bench:: drawing:: explain:: scenes:: terrain:: --skip the_demo_is

grep -H '^test result\|FAILED$' ./*.log
((${#failed[@]} == 0)) || { echo "These failed, in $PWD: ${failed[*]}" >&2; exit 1; }
echo "All passed on$(grep -m1 '"device":' bench.json | cut -d: -f2- | tr -d '",'). The figures and pictures are in $PWD."
