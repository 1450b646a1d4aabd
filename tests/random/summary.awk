# Sums the lines of describe.awk by shape. Fails unless `expected` programs passed and none failed.
function add(shape) {
  if (!(shape in programs)) order[++shapes] = shape
  programs[shape]++
  transformed[shape] += $5
  ran[shape] += $5 && $3 > 0
  threads[shape] += $6
  vectors[shape] += $7
}
function row(shape,  percent) {
  percent = 100 / programs[shape]
  printf "%-14s %8d %11.1f%% %12.1f%% %7.1f%% %7.1f%%\n", shape, programs[shape],
    percent * transformed[shape], percent * ran[shape], percent * threads[shape],
    percent * vectors[shape]
}
$2 == "ok" { add("all"); add($4) }
$2 != "ok" { failed++ }
END {
  printf "%-14s %8s %12s %13s %8s %8s\n", "shape", "programs", "transformed", "new code ran",
    "threads", "vectors"
  for (k = 2; k <= shapes; k++) row(order[k])
  if (shapes > 0) row("all")
  printf "%d passed, %d failed\n", programs["all"], failed
  exit failed > 0 || programs["all"] != expected
}
