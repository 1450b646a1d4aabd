# Counting what the ranks of kernels.c send, and what they would have to.
distribute=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# build_meters FILE.comm: meter.so, and crossing for the owners in that file.
build_meters() {
  awk '$1 == "region" { region = $2 }
    $1 == "stage" && $2 == 1 { print "#define CYCLE" region, $3 == "cyclic" ? $4 : 0 }
    $1 == "place" && !seen[$2]++' "$1" |
    sed -E '/place/ { s/ *place/#define/; s/ -> / /; y/[]/()/; s/([0-9])([a-z])/\1*\2/g; s|/[0-9]+|&.0|g; }' >owners.h &&
    gcc -O2 -I. "$distribute/crossing.c" -o crossing -lm &&
    mpicc -O1 -shared -fPIC "$distribute/meter.c" -o meter.so -ldl
}

# metered RANKS PROGRAM [ARGUMENT...]: leaves a line for each rank in the file `counts`.
metered() {
  rm -f counts
  OMP_NUM_THREADS=1 timeout 300 mpirun -np "$1" env METER="$PWD/counts" LD_PRELOAD="$PWD/meter.so" "${@:2}"
}

bytes_sent() {
  awk '{ sum += $3 } END { printf "%.0f\n", sum }' counts
}
