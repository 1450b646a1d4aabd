# Prints the benchmark's table from lines of `group kernel result...`, with one result for each
# word of `contenders`: a time in seconds, `-` if it does not apply, or a verdict.

function cell(text) { printf " %10s", text }

function duration(seconds) {
  if (seconds < 1e-3) return sprintf("%.2f us", seconds * 1e6)
  return sprintf("%.2f ms", seconds * 1e3)
}

# Shows how many times as fast as `other` polyloom is, and counts that towards the means.
function ratio(column, other, ours) {
  if (!other || !ours) return cell("-")
  cell(sprintf("%.2f", other / ours))
  logs[group, column] += log(other / ours); counts[group, column]++
  logs["all", column] += log(other / ours); counts["all", column]++
}

function means(name,    column) {
  printf "%-*s", 20 + 11 * columns, "geometric mean, " name
  for (column = 1; column <= 3; column++) {
    if (!counts[name, column]) cell("-")
    else cell(sprintf("%.2f", exp(logs[name, column] / counts[name, column])))
  }
  print ""
}

BEGIN {
  columns = split(contenders, names, " ")
  printf "%-20s", "kernel"
  for (k = 1; k <= columns; k++) cell(names[k])
  plain = names[1] ~ /^(gfortran|g\+\+|openmp)$/ ? names[1] : "gcc"
  cell("x " plain); cell("x peer"); cell("x openblas")
  print ""
}

$1 != group {
  if (groups++) { means(group); print "" }
  group = $1
}

{
  printf "%-20s", $2
  split("", time)
  peer = 0
  for (k = 1; k <= columns; k++) {
    result = $(k + 2)
    if (result !~ /^[0-9]/) {
      cell(result)
      if (names[k] == "polyloom" && result != "right") status = 1
      continue
    }
    cell(duration(time[names[k]] = result + 0))
    if (names[k] !~ /^(polyloom|openblas|gfortran|g\+\+|openmp)$/ && (!peer || result + 0 < peer)) peer = result + 0
  }
  ratio(1, time[plain], time["polyloom"])
  ratio(2, peer, time["polyloom"])
  ratio(3, time["openblas"], time["polyloom"])
  print ""
  fflush()
}

END {
  means(group)
  if (groups > 1) means("all")
  exit status
}
