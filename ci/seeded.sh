# shellcheck shell=bash disable=SC2034
# What the benchmarks of seeded faults share. It takes their arguments, and moves to a scratch folder.

seed=${1:-1}
count=${2:-300}
export SEEDED_INTERFACE=${3:-fortran}
build=${NUMPORT_BUILD:-$PWD/build/native}
machine=$(uname -m)
folder=/usr/lib/${machine/ppc/powerpc}-linux-gnu
wrapper=$build/tests/libseeded.so
export SEEDED_BLAS=$folder/openblas-pthread/libopenblas.so.0
# Every x86_64 host runs these kernels, and they have the fewest over-reads of their own to hide a planted one.
# A host that names its kernels keeps them.
[[ $machine != x86_64 ]] || export OPENBLAS_CORETYPE=${OPENBLAS_CORETYPE:-Nehalem}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 2

ulimit -c 0

# A fault comes in another build. To numport, files that are identical cannot have regressed.
rebuilt=$PWD/libseeded.so
{ cat "$wrapper" && echo; } >"$rebuilt"

joined() { cut -f "$1" "$3" | sort -u | paste -s -d "$2"; }

# run_numport LEVEL FAULTS FLAG... runs the routines of those faults. Exit 1 only means that it found something.
# Thread sweeps are slow, so only the faults that need threads get them; the counts are lower bounds.
run_numport() {
  local sweeps subject
  sweeps=$(awk -F '\t' '$4 == "partition" || $6 == "partition" { printf ",threads/sweep/%s", $2 }' "$2")
  case $SEEDED_INTERFACE in
    lapack) subject=(--blas "$wrapper" --suite lapack) ;;
    # Forced algorithms and programs would meet the same wrapper again, slowly.
    mpi) subject=(--mpi "$folder/libmpi.so.40" --env "LD_PRELOAD=$build/tests/libseeded-mpi.so" --filter 'mpi/exact/*,mpi/large/*,mpi/types/*,mpi/split/*') ;;
    *) subject=(--blas "$wrapper" --filter "blas/*,abi/*$sweeps") ;;
  esac
  "$build/bin/numport" run "${subject[@]}" --level "$1" --routine "$(joined 2 , "$2")" --no-diagnosis "${@:3}" >log 2>&1 ||
    (($? == 1)) || { cat log >&2 && exit 2; }
}

# A run holds one line of the list for each routine.
split_into_rounds() { awk -F '\t' '{ print >("round-" ++seen[$2]) }' "$1"; }

# with_new_findings REPORT FAULTS prints the numbers of those whose routines have a finding that is not known.
with_new_findings() {
  jq -r '.results[] | select(any(.findings[]; .known | not)) | .routine' "$1" >routines
  awk -F '\t' 'FILENAME == "routines" { found[$1]; next } $2 in found { print $1 }' routines "$2"
}
