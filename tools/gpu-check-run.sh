#!/usr/bin/env bash
# Holds every path against the oracle on this machine's best Vulkan device, times the choices that only a GPU can decide,
# and writes a table of both. `tools/gpu-check` packs it as `run`.
#   run [RESULTS]   A new folder for report.md, the figures, pictures and logs; by default, ./vgeo-results.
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

paths=(raster.mesh_shaders=off raster.compute_edge={8,16,64} cut.traversal={descent,frontier} device.tuning=software)
choices=(raster.mode=auto raster.compute_edge={8,16,32,64} raster.mode={compute,hardware}
    "raster.mode=hardware raster.mesh_shaders=off" cull.occlusion=off cut.traversal={descent,frontier} device.tuning=software)
model=demo
[[ ! -e $unpacked/model.vgeo ]] || model=$unpacked/model.vgeo

failed=()
# step FILE COMMAND...: keeps the command's output, and goes on if it fails or hangs.
step() {
    echo "== $1"
    timeout 1200 "${@:2}" >"$1" 2>"$1.err" || failed+=("$1")
}

# The median milliseconds of a pass, or of the frame, in the first run of each of these benchmarks.
times_of() {
    awk -v key="\"$1\":" 'FNR == 1 { ms = 0 } /"ms": \{/ { ms++ } ms == 1 && $1 == key { print $2 + 0; nextfile }' "${@:2}"
}
median_and_spread() {
    sort -g | awk '{ at[NR] = $1 } END { if (NR) printf "%.3f (%.3f to %.3f)", at[int((NR + 1) / 2)], at[1], at[NR] }'
}

step bench.json vgeo bench --json -o pictures
step shaders.json vgeo shaders --json
mkdir choices
for turn in 1 2 3; do
    for nth in "${!choices[@]}"; do
        read -ra settings <<<"${choices[nth]}"
        step "choices/$nth-$turn.json" vgeo bench --json --scene crowd --model "$model" --size 1920x1080 --seconds 0.2 \
            "${settings[@]/#/--set=}"
    done
done

step renderer-tests.log renderer-tests
for path in "${paths[@]}"; do
    step "$path.log" env VGEO_TEST_SETTINGS="$path" renderer-tests raster:: materials:: occlusion::
done
step soak-tests.log soak-tests
# The command's other tests need the checkout, a web server or a browser.
step command-tests.log command-tests audit:: bench:: drawing:: explain:: scenes:: terrain:: --skip the_demo_is

{
    echo "#$(grep -m1 '"device":' bench.json | cut -d: -f2- | tr -d '",'),$(grep -m1 '"driver":' bench.json | cut -d: -f2- | tr -d '",')"
    printf '\n| Tests | Result |\n|---|---|\n'
    for log in *.log; do
        echo "| \`${log%.log}\` | $(grep -Po '^test result: \K.* failed' "$log" || echo 'did not finish') |"
    done
    printf '\n3,375 copies at 1920x1080, in ms: the median of three turns, and their range.\n\n'
    printf '| Choice | `frame` | `cut` | `raster` | `shade` |\n|---|---|---|---|---|\n'
    for nth in "${!choices[@]}"; do
        printf '| `%s` |' "${choices[nth]}"
        for pass in frame cut raster shade; do
            printf ' %s |' "$(times_of $pass choices/"$nth"-?.json | median_and_spread)"
        done
        echo
    done
} | tee report.md

grep -H 'FAILED$' ./*.log
((${#failed[@]} == 0)) || { echo "These failed, in $PWD: ${failed[*]}" >&2; exit 1; }
echo "All passed. The table, the figures and the pictures are in $PWD."
